import { useState } from "react";
import DatePicker from "react-datepicker";
import { createRoot } from "react-dom/client";
import "react-datepicker/dist/react-datepicker.css";
import { foreign, plain, report, START } from "./dates.js";

function Picker(options) {
  const [date, setDate] = useState(null);
  const onChange = (picked) => {
    setDate(picked);
    report(picked);
  };
  return <DatePicker selected={date} openToDate={START} onChange={onChange} {...options} />;
}

createRoot(plain.parentElement).render(<Picker id="plain" />);
createRoot(foreign.parentElement).render(<Picker id="foreign" dateFormat="dd.MM.yy" monthsShown={2} showWeekNumbers />);
