import "./jquery.js";
import "jquery-ui/dist/jquery-ui.js";
import "jquery-ui/ui/i18n/datepicker-de.js";
import "jquery-ui/themes/base/datepicker.css";
import { foreign, plain, report, START } from "./dates.js";

const { regional } = jQuery.datepicker;

function attach(field, options) {
  const onSelect = () => report(jQuery(field).datepicker("getDate"));
  jQuery(field).datepicker({ ...options, defaultDate: START, onSelect });
}

attach(plain, regional[""]);
attach(foreign, { ...regional.de, numberOfMonths: 2, changeMonth: true, changeYear: true, showWeek: true });
