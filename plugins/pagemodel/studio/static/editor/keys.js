// Pointing by keyboard: the arrow keys move a frame from text to text on the page, and Space clicks there.
import { button, h } from "../widgets.js";

const HELP = "Arrow keys move, Space selects, Enter takes the first offer. Page Up and Page Down scroll.";
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SCROLLS = { left: ["←", [-1, 0]], up: ["↑", [0, -1]], down: ["↓", [0, 1]], right: ["→", [1, 0]] };
const PAGES = { PageUp: -1, PageDown: 1 };
const [LINE_PIXELS, PAGE_PIXELS] = [80, 240];
const SIDEWAYS_COST = 3;

const middleOf = ([x, y, width, height]) => ({ x: x + width / 2, y: y + height / 2 });

/** The room between two boxes along the x axis (0) or the y axis (1). It is negative where they overlap. */
const gap = (a, b, axis) => Math.max(a[axis] - b[axis] - b[axis + 2], b[axis] - a[axis] - a[axis + 2]);

const cheapest = (boxes, cost) => boxes.toSorted((a, b) => cost(a) - cost(b))[0];

const nearest = (boxes, to) => cheapest(boxes, (box) => Math.hypot(box[0] - to[0], box[1] - to[1]));

function nextFrom(here, boxes, direction) {
  const along = direction[0] ? 0 : 1;
  const isAhead = (box) => (box[along] - here[along]) * direction[along] > 0 && gap(box, here, along) > -4;
  const cost = (box) => gap(box, here, along) + SIDEWAYS_COST * Math.max(gap(box, here, 1 - along), 0);
  return cheapest(boxes.filter(isAhead), cost);
}

export class Keys {
  #frame = h("div.key-frame", { hidden: true });
  #here = null;
  #moves = []; // a direction for each `targets` that was asked for, or null to stay
  #isSpaceWaiting = false;

  constructor(link, view) {
    this.link = link;
    this.screen = view.element.querySelector(".screen");
    this.screen.append(this.#frame);
    this.screen.after(h("p.key-help", { id: "key-help" }, HELP));
    Object.assign(this.screen, { tabIndex: 0, role: "application", ariaLabel: "The page, to point at" });
    this.screen.setAttribute("aria-describedby", "key-help");
    this.screen.addEventListener("keydown", (event) => this.#press(event));
    link.on("targets", ({ boxes }) => this.#arrive(boxes));
    link.on("state", () => {
      this.#moves = [];
      if (this.#here) this.#move(null);
    });
  }

  /** For those without a wheel, since the scroll bars in the picture cannot be dragged. */
  scrollButtons() {
    const buttons = Object.entries(SCROLLS).map(([name, [sign, direction]]) => {
      const title = `Scroll ${name}`;
      return button(sign, () => this.#scroll(direction, PAGE_PIXELS), { title, "aria-label": title });
    });
    return h("span.scrolls", h("small", "Move the view"), buttons);
  }

  #press(event) {
    const { key } = event;
    if (key in DIRECTIONS) this.#move(DIRECTIONS[key]);
    else if (key in PAGES) this.#scroll([0, PAGES[key]], PAGE_PIXELS);
    else if (key === " ") this.#pick();
    else return;
    event.preventDefault();
  }

  #move(direction) {
    this.#moves.push(direction);
    this.link.send({ do: "targets" });
  }

  #pick() {
    this.#isSpaceWaiting = this.#moves.length > 0;
    if (this.#here && !this.#isSpaceWaiting) this.link.send({ do: "pick", ...middleOf(this.#here) });
  }

  /** Scrolls the pane that the frame is in. */
  #scroll([right, down], pixels) {
    const { naturalWidth, naturalHeight } = this.screen.querySelector("img");
    const point = middleOf(this.#here ?? [0, 0, naturalWidth, naturalHeight]);
    this.link.send({ do: "wheel", ...point, left: right * pixels, top: down * pixels });
    if (this.#here) this.#move(null);
  }

  #arrive(boxes) {
    const direction = this.#moves.shift();
    const here = this.#here;
    const next = here && direction ? nextFrom(here, boxes, direction) : nearest(boxes, here ?? [0, 0]);
    if (next) this.#show(next);
    else if (direction) this.#scroll(direction, LINE_PIXELS);
    if (this.#isSpaceWaiting) this.#pick();
  }

  #show(box) {
    const { naturalWidth, naturalHeight } = this.screen.querySelector("img");
    const [left, top, width, height] = box.map(
      (size, n) => `${(100 * size) / (n % 2 ? naturalHeight : naturalWidth)}%`,
    );
    Object.assign(this.#frame.style, { left, top, width, height });
    this.#frame.hidden = false;
    this.#frame.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#here = box;
  }
}
