import Pikaday from "pikaday";
import "pikaday/css/pikaday.css";
import { foreign, plain, report, START } from "./dates.js";

const options = { defaultDate: START, onSelect: report };
new Pikaday({ ...options, field: plain });
new Pikaday({ ...options, field: foreign, numberOfMonths: 2, showMonthAfterYear: true, showWeekNumber: true });
