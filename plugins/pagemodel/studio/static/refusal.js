import { failedScreen } from "./widgets.js";

export default (main, given) => failedScreen(main, new Error(given.problem));
