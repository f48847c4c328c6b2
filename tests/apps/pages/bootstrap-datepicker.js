import "./jquery.js";
import "bootstrap-datepicker";
import "bootstrap-datepicker/js/locales/bootstrap-datepicker.de.js";
import "bootstrap-datepicker/dist/css/bootstrap-datepicker.standalone.css";
import { foreign, plain, report, START } from "./dates.js";

jQuery(plain).datepicker({ defaultViewDate: START });
jQuery(foreign).datepicker({ defaultViewDate: START, language: "de", calendarWeeks: true, autoclose: true });
jQuery("input").on("changeDate", ({ date }) => report(date));
