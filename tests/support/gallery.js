// What the gallery asks of a screen. It runs before the screen's own scripts.
(() => {
  const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";
  const BOXES = "main, aside, section, fieldset, .card, .notice, button, td, dd, p, pre, h1, h2, h3";
  const errors = [];
  addEventListener("error", (event) => errors.push(event.message));
  addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => errors.push(`refused by ${event.violatedDirective}`));
  const log = console.error;
  console.error = (...parts) => {
    errors.push(parts.join(" "));
    log(...parts);
  };

  // Each dialog keeps the lines of script that opened it.
  const { showModal } = HTMLDialogElement.prototype;
  HTMLDialogElement.prototype.showModal = function () {
    this.openedBy = new Error().stack.match(/(?<=\/static\/)[\w/]+\.js:\d+/g);
    showModal.call(this);
  };

  const dialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const shown = (css) => [...(dialog() ?? document.body).querySelectorAll(css)].filter(isShown);
  const frame = () => new Promise(requestAnimationFrame);

  function named(element) {
    const text = element.ariaLabel ?? (element.textContent.replace(/\s+/g, " ").trim() || element.name || "");
    return `${[element.localName, ...element.classList].join(".")} “${text.slice(0, 30)}”`;
  }

  /** Of a group of radio buttons, Tab reaches one and the arrows the others. */
  const isRadioBeside = (element) => element.type === "radio" && !element.checked;
  const controls = () =>
    shown(CONTROLS).filter((one) => one.tabIndex >= 0 && !one.matches(":disabled") && !isRadioBeside(one));

  function showsFocus(element) {
    const { outlineStyle, outlineWidth, boxShadow } = getComputedStyle(element);
    const isMarked = (outlineStyle !== "none" && Number.parseFloat(outlineWidth) > 0) || boxShadow !== "none";
    return isMarked && element.checkVisibility({ opacityProperty: true });
  }

  // By position, since a screen may draw its controls anew at any time.
  const reached = new Map();
  addEventListener(
    "keyup",
    ({ key }) =>
      key === "Tab" && reached.set(controls().indexOf(document.activeElement), showsFocus(document.activeElement)),
    true,
  );

  function overflows() {
    const boxes = [document.documentElement, dialog(), ...shown(BOXES)].filter(Boolean);
    const scrollsOnPurpose = (box) => {
      const { overflowX, textOverflow } = getComputedStyle(box);
      return box !== dialog() && (["auto", "scroll"].includes(overflowX) || textOverflow === "ellipsis");
    };
    const isWider = (box) => box.scrollWidth > box.clientWidth + 1;
    return boxes
      .filter((box) => isWider(box) && !scrollsOnPurpose(box))
      .map((box) => `${named(box)} overflows by ${box.scrollWidth - box.clientWidth} px`);
  }

  async function violations() {
    const found = await axe.run({ resultTypes: ["violations"], preload: false });
    return found.violations.map(
      ({ id, nodes }) =>
        `axe ${id}: ${nodes
          .map(({ target }) => target)
          .slice(0, 3)
          .join(" | ")}`,
    );
  }

  let opener;

  window.gallery = {
    openedBy: () => dialog()?.openedBy ?? [],
    /** Gives the height of all that there is to see. */
    async settle() {
      for (let frames = 0; frames < 3; frames++) await frame();
      return dialog() ? innerHeight : document.documentElement.scrollHeight;
    },
    faults: async () => [...overflows(), ...(await violations()), ...errors.splice(0).map((text) => `logged: ${text}`)],
    /** Gives the number of controls. */
    beginTabbing() {
      reached.clear();
      return controls().length;
    },
    keyboardFaults() {
      const faults = controls().map((control, position) => {
        if (!reached.has(position)) return `Tab does not reach ${named(control)}`;
        return !reached.get(position) && `the focus cannot be seen on ${named(control)}`;
      });
      if (dialog() && !dialog().matches(":modal")) faults.push("the dialog does not hold the focus");
      const looksClickable = (element) => ["pointer", "copy", "zoom-in"].includes(getComputedStyle(element).cursor);
      const forMouse = shown("*").filter((one) => looksClickable(one) && !one.closest(`${CONTROLS}, label`));
      return [...faults.filter(Boolean), ...forMouse.map((one) => `only a mouse can use ${named(one)}`)];
    },
    focusOpener(control) {
      opener = control;
      control.focus();
    },
    focusDialog: () => controls()[0].focus(),
    hasFocusBack() {
      const focused = document.activeElement;
      if (!opener.isConnected) return focused.cloneNode().isEqualNode(opener.cloneNode()); // it was drawn anew
      return [opener, opener.closest("details")?.querySelector("summary")].includes(focused);
    },
  };
})();
