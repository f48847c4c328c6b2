import AirDatepicker from "air-datepicker";
import german from "air-datepicker/locale/de";
import english from "air-datepicker/locale/en";
import "air-datepicker/air-datepicker.css";
import { foreign, plain, report, START } from "./dates.js";

const options = { selectedDates: [START], onSelect: ({ date }) => report(date) };
new AirDatepicker(plain, { ...options, locale: english });
new AirDatepicker(foreign, { ...options, locale: german, autoClose: true });
