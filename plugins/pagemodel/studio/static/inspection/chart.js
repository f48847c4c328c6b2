// A number over time. It is drawn in steps, since a value stands until a run finds another.
import { clock } from "../clock.js";
import { empty, fill, h, time } from "../widgets.js";

const HEIGHT = 230;
const MARGIN = { left: 68, right: 16, top: 12, bottom: 26 };
const TIME_LABEL_WIDTH = 135;
const MOST_DOTS = 120;
const [HOUR, DAY] = [3_600_000, 86_400_000];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, given] of Object.entries(attributes)) element.setAttribute(name, given);
  fill(element, children);
  return element;
}

/** Round numbers that span the values. */
function valueTicks(values) {
  let [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const margin = low === high ? Math.abs(low) / 10 || 1 : 0;
  [low, high] = [low - margin, high + margin];
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= (high - low) / 5);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, n) => (first + n) * step);
}

const tickText = (number) =>
  number.toLocaleString("en", {
    maximumSignificantDigits: 8,
    notation: Math.abs(number) < 1e7 ? "standard" : "compact",
  });

function timeText(moment, span) {
  const hour = { hour: "numeric", minute: "2-digit" };
  const day = { month: "short", day: "numeric" };
  let style = span < 300 * DAY ? day : { ...day, year: "numeric" };
  if (span < 5 * DAY) style = span < HOUR / 6 ? { ...hour, second: "2-digit" } : { ...day, ...hour };
  return clock(style).format(moment);
}

/** The first and the last moment always have a label, and as many between them as there is room for. */
function axes(ticks, [start, end], plot, x, y) {
  const gaps = Math.max(1, Math.floor((plot.right - plot.left) / TIME_LABEL_WIDTH));
  const spread = Array.from({ length: gaps + 1 }, (_, n) => start + ((end - start) * n) / gaps);
  const moments = start === end ? [start] : spread;
  const anchors = start === end ? [] : { 0: "start", [gaps]: "end" };
  return [
    ticks.map((tick) => [
      svg("line", { class: "grid", x1: plot.left, x2: plot.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: plot.left - 8, y: y(tick) + 4, "text-anchor": "end" }, tickText(tick)),
    ]),
    moments.map((moment, n) => [
      svg("line", { class: "grid", x1: x(moment), x2: x(moment), y1: plot.bottom, y2: plot.bottom + 5 }),
      svg(
        "text",
        { x: x(moment), y: HEIGHT - 6, "text-anchor": anchors[n] ?? "middle" },
        timeText(moment, end - start),
      ),
    ]),
  ];
}

export function chart(field, { points: changes, last_seen: lastSeen }) {
  const points = changes.map(({ at, value }) => ({ at, value, moment: Date.parse(at) }));
  if (lastSeen && Date.parse(lastSeen) > points.at(-1)?.moment) {
    points.push({ at: lastSeen, value: points.at(-1).value, moment: Date.parse(lastSeen) });
  }
  if (points.every((point) => point.value === null)) return empty("This field has held no number.");
  // It is drawn anew for each width, since a drawing that is scaled down cannot be read.
  const figure = h("figure.chart");
  let width = 0;
  new ResizeObserver(() => {
    if (!figure.clientWidth || figure.clientWidth === width) return;
    width = figure.clientWidth;
    requestAnimationFrame(() => fill(figure, drawn(field, points, width)));
  }).observe(figure);
  return figure;
}

function drawn(field, points, width) {
  const known = points.filter((point) => point.value !== null);
  const plot = { left: MARGIN.left, right: width - MARGIN.right, top: MARGIN.top, bottom: HEIGHT - MARGIN.bottom };
  const [start, end] = [points[0].moment, points.at(-1).moment];
  const ticks = valueTicks(known.map((point) => point.value));
  const x = (moment) => plot.left + (plot.right - plot.left) * (end > start ? (moment - start) / (end - start) : 0.5);
  const y = (value) => plot.bottom - ((plot.bottom - plot.top) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const strokes = points.map(({ moment, value }, n) => {
    if (n === 0 || points[n - 1].value === null) return value === null ? "" : `M${x(moment)} ${y(value)}`;
    return `H${x(moment)}${value === null ? "" : `V${y(value)}`}`;
  });

  const marker = svg("circle", { class: "marker", r: 5.5 });
  const readout = h("figcaption", { "aria-live": "polite" });
  let marked;
  const mark = (point) => {
    marked = point;
    marker.setAttribute("cx", x(point.moment));
    marker.setAttribute("cy", y(point.value));
    fill(readout, h("b", point.value.toLocaleString("en", { maximumFractionDigits: 20 })), " ", time(point.at));
  };
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": `${field} over time`, tabindex: 0 },
    axes(ticks, [start, end], plot, x, y),
    svg("path", { d: strokes.join("") }),
    known.length <= MOST_DOTS && known.map(({ moment, value }) => svg("circle", { cx: x(moment), cy: y(value), r: 3 })),
    marker,
  );
  drawing.addEventListener("pointermove", (event) => {
    const box = drawing.getBoundingClientRect();
    const distance = (point) => Math.abs(x(point.moment) - (event.clientX - box.left));
    mark(known.reduce((nearest, point) => (distance(point) < distance(nearest) ? point : nearest)));
  });
  drawing.addEventListener("keydown", (event) => {
    mark(known[known.indexOf(marked) + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)] ?? marked);
  });
  mark(known.at(-1));
  return [readout, drawing];
}
