import flatpickr from "flatpickr";
import { German } from "flatpickr/dist/l10n/de.js";
import "flatpickr/dist/flatpickr.css";
import { foreign, plain, report, START } from "./dates.js";

const options = { defaultDate: START, onChange: ([date]) => report(date) };
flatpickr(plain, options);
flatpickr(foreign, { ...options, locale: German, dateFormat: "d.m.y", showMonths: 2, weekNumbers: true });
