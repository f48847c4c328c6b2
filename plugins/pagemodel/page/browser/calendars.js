// Picks a date in a field's calendar as a person does, so that the site's own handlers run. It knows no library:
// a month is a run of the numbers from 1 to its last day, under a heading with its name and year.
(() => {
  const tools = globalThis.__pagemodel;
  const FEWEST_DAYS = 28;
  const MOST_DAYS = 31;
  const PATIENCE_MS = 1000; // for a calendar to open, or to turn
  const BRIEF_MS = 250; // for one to open at a field that can be typed in anyway
  const ARROWS = { back: /prev|^[‹<←]$/i, onward: /next|^[›>→]$/i };
  const DISABLED = /(?<!not-)(?<![a-z])disabled(?!\S)/i;
  const ANNOUNCEMENT = "[role=alert], [aria-live=assertive]:not([role=heading])";
  const LONGER_STEP = /year|super|decade|day|date\b/i;

  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

  async function soon(found, ms) {
    const deadline = performance.now() + ms;
    for (let result = found(); ; result = found()) {
      if (result || performance.now() > deadline) return result;
      await tools.frame();
    }
  }

  function press(element) {
    const options = { bubbles: true, cancelable: true, composed: true, view: window, detail: 1 };
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      element.dispatchEvent(new (type.startsWith("pointer") ? PointerEvent : MouseEvent)(type, options));
    }
  }

  function textsIn(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    return texts;
  }

  function shownNumbers(field) {
    const texts = [...new Set([field.getRootNode(), document])].flatMap(textsIn);
    const numbers = texts.filter((text) => /^\s*\d\d?\s*$/.test(text.data) && text.parentElement);
    return numbers
      .map((text) => ({ number: Number(text.data), cell: text.parentElement }))
      .filter(({ cell }) => !cell.closest("select") && isShown(cell));
  }

  function areInOneRow(left, right) {
    const first = left.getBoundingClientRect();
    const second = right.getBoundingClientRect();
    return first.left < second.left && first.top < second.bottom && second.top < first.bottom;
  }

  // Each month that is shown, as the elements of its days. A row may start with the number of its week.
  function shownMonths(field) {
    const numbers = shownNumbers(field);
    const runs = [[]];
    for (const [place, { number, cell }] of numbers.entries()) {
      const run = runs.at(-1);
      const followsRun = run.length > 0 && numbers[place - 1].cell === run.at(-1);
      const interruptsRun = followsRun && numbers[place + 1]?.number === run.length + 1;
      if (number === run.length + 1 && number <= MOST_DAYS) run.push(cell);
      else if (number === run.length && followsRun && areInOneRow(run.at(-1), cell)) run.splice(-1, 1, cell);
      else if (number === 1 && !interruptsRun) runs.push([cell]);
    }
    return runs.filter((run) => run.length >= FEWEST_DAYS);
  }

  // The number of each month by its names, in every language that the page may use.
  function monthNames() {
    const names = new Map();
    for (const language of ["en", navigator.language, document.documentElement.lang]) {
      if (!/^[a-z]{2,3}(-[a-z]{2})?$/i.test(language)) continue;
      for (const month of ["short", "long"]) {
        const format = new Intl.DateTimeFormat(language, { month, calendar: "gregory" });
        for (let number = 0; number < 12; number++) {
          const name = format.format(new Date(2000, number, 15));
          if (/\p{L}/u.test(name)) names.set(name.toLowerCase().replaceAll(".", ""), number);
        }
      }
    }
    return names;
  }

  // What a person reads in an element, which for a control is its value.
  function wordsOf(node) {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || node.matches(ANNOUNCEMENT)) return "";
    if (node.localName === "select") return node.selectedOptions[0]?.text ?? "";
    if (node.localName === "input") return /^\d{4}$/.test(node.value) ? node.value : "";
    if (!isShown(node) && getComputedStyle(node).display !== "contents") return "";
    return [...node.childNodes].map(wordsOf).join(" ");
  }

  // The months that headings name, counted from the year 0.
  function headingsIn(element, names) {
    const name = [...names.keys()].sort((a, b) => b.length - a.length).join("|");
    const heading = new RegExp(`(?<![\\p{L}\\d])(?:(${name})[ ,]*(?:de )?(\\d{4})|(\\d{4})[ ,年년]*(${name}))`, "gu");
    const words = wordsOf(element).toLowerCase().replaceAll(".", " ").replace(/\s+/g, " ");
    return [...words.matchAll(heading)].map((found) => (found[2] ?? found[3]) * 12 + names.get(found[1] ?? found[4]));
  }

  function arrowsIn(element, direction) {
    const isArrow = (control) => {
      const labels = ["class", "aria-label", "title", "data-action"].map((name) => control.getAttribute(name) ?? "");
      const saying = [...labels.flatMap((label) => label.split(" ")), control.textContent.trim()];
      const telling = saying.filter((word) => ARROWS[direction].test(word));
      const isDay = /^\d+$/.test(control.textContent.trim());
      const goesFurther = telling.some((word) => LONGER_STEP.test(word)) || /year/i.test(labels[1]);
      return telling.length && !isDay && !goesFurther && isShown(control);
    };
    const arrows = [...element.querySelectorAll("*")].filter(isArrow);
    return arrows.filter((arrow) => !arrows.some((inner) => inner !== arrow && arrow.contains(inner)));
  }

  // The calendar around one month: each month in it, with its days. Null if the headings do not fit them.
  function calendarAround(days, months, names) {
    for (let frame = days[0].parentElement; frame && frame !== document.body; frame = frame.parentElement) {
      const inside = months.filter((month) => frame.contains(month[0]) && frame.contains(month.at(-1)));
      if (!inside.length || !(arrowsIn(frame, "back").length || arrowsIn(frame, "onward").length)) continue;
      const headings = [...new Set(headingsIn(frame, names))];
      if (!headings.length) continue;
      const fits = (month, n) => inside[n].length === new Date(Math.floor(month / 12), (month % 12) + 1, 0).getDate();
      if (headings.length !== inside.length || !headings.every(fits)) return null;
      return { frame, months: new Map(headings.map((month, n) => [month, inside[n]])) };
    }
    return null;
  }

  function nearestTo(field, months) {
    const from = field.getBoundingClientRect();
    const distance = ([first]) => {
      const to = first.getBoundingClientRect();
      return Math.hypot(to.x - from.x, to.y - from.y);
    };
    return months.toSorted((a, b) => distance(a) - distance(b))[0];
  }

  function isDisabled(day) {
    const says = (part) => part.matches(":disabled, [aria-disabled=true]") || DISABLED.test(part.className);
    return says(day) || says(day.parentElement);
  }

  async function turnTo(wanted, read, deadline) {
    let calendar = await soon(read, PATIENCE_MS);
    if (!calendar) return { problem: "the month and the arrows of its calendar cannot be made out", unread: true };
    while (!calendar.months.has(wanted)) {
      if (performance.now() > deadline) return { problem: "its calendar is still turning; raise `timeout`" };
      const [first] = calendar.months.keys();
      const direction = wanted < first ? "back" : "onward";
      // Two months side by side may each have a frame, and only one of the arrows.
      const arrow = arrowsIn(calendar.frame, direction)[0] ?? arrowsIn(calendar.frame.parentElement, direction)[0];
      if (arrow) press(arrow);
      await null; // a framework draws in a microtask
      calendar = await soon(() => {
        const turned = read();
        const [shown] = turned?.months.keys() ?? [];
        return (direction === "back" ? shown < first : shown > first) && turned;
      }, PATIENCE_MS);
      if (!calendar) return { problem: "its calendar does not go to that month" };
    }
    return { days: calendar.months.get(wanted) };
  }

  // Gives `{picked: true}`, or the problem. With `unread`, there is no calendar that we could use.
  tools.pickDate = async (field, [year, month, day], seconds) => {
    const deadline = performance.now() + seconds * 1000;
    const before = shownMonths(field).map(([first]) => first);
    const opened = () => shownMonths(field).filter(([first]) => !before.includes(first));
    field.focus();
    if (!opened().length) press(field);
    const hasOpened = await soon(() => opened().length, field.readOnly ? PATIENCE_MS : BRIEF_MS);
    // A read-only field's calendar may be open already, as the second of a range is.
    if (!hasOpened && !(field.readOnly && before.length)) return { problem: "it opens no calendar", unread: true };
    const names = monthNames();
    const read = () => {
      const days = nearestTo(field, hasOpened ? opened() : shownMonths(field));
      return days && calendarAround(days, shownMonths(field), names);
    };
    const wanted = year * 12 + month - 1;
    const { days, ...failure } = await turnTo(wanted, read, deadline);
    if (!days) return failure;
    if (isDisabled(days[day - 1])) return { problem: "its calendar does not offer that day" };
    const held = field.value;
    press(days[day - 1]);
    await tools.frame();
    await tools.frame();
    // A click on the day that was chosen already may clear it.
    if (held && !field.value) press(read()?.months.get(wanted)?.[day - 1] ?? days[day - 1]);
    return { picked: true };
  };

  tools.showsCalendar = (field) => shownMonths(field).length > 0;
})();
