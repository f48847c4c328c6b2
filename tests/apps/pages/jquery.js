import jQuery from "jquery";

globalThis.jQuery = jQuery; // where its plugins look for it
