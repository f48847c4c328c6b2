// The part of each action that happens inside the page. The pointer and the keys themselves come from outside.
(() => {
  const tools = globalThis.__pagemodel;
  const REPLACED = { problem: "it was replaced meanwhile" };
  let aimedAt = null;
  let missed = false;
  let saved = null;
  let concealed = [];
  let focused = null; // a field loses the focus while it is concealed
  const blobs = new Map();

  const describe = (element) =>
    element.localName + (element.id ? `#${element.id}` : [...element.classList].map((name) => `.${name}`).join(""));

  function holds(outer, inner) {
    for (let at = inner; at; at = at.assignedSlot ?? at.parentNode ?? at.host) {
      if (at === outer || (at.localName === "label" && at.control === outer)) return true;
    }
    return false;
  }

  function topmostAt(x, y) {
    let top = document.elementFromPoint(x, y);
    for (;;) {
      const inner = top?.shadowRoot?.elementFromPoint(x, y);
      if (!inner || inner === top) return top;
      top = inner;
    }
  }

  tools.topmostAt = topmostAt;

  function reachablePoint(element) {
    let cover = null;
    const boxes = [element, ...element.children].slice(0, 10).flatMap((part) => [...part.getClientRects()]);
    for (const box of boxes) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (right <= left || bottom <= top) continue;
      for (const share of [0.5, 0.15, 0.85]) {
        const point = { x: left + (right - left) * share, y: top + (bottom - top) * share };
        const hit = topmostAt(point.x, point.y);
        if (holds(element, hit)) return point;
        cover ??= hit;
      }
    }
    while (cover?.parentElement && !cover.parentElement.contains(element)) cover = cover.parentElement;
    return {
      problem: cover ? `it is covered by ${describe(cover)}; \`dismiss\` can close that` : "it is out of reach",
      covered: true,
    };
  }

  tools.aim = async (reference, forClick) => {
    let element = tools.element(reference);
    if (!element) return REPLACED;
    if (forClick && element.matches(":disabled")) return { problem: "it is disabled" };
    let point = reachablePoint(element);
    if (point.problem) {
      const said = element.textContent;
      element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      await tools.frame();
      await tools.frame();
      element = tools.element(reference);
      // A recycling list gives the element another item's content when it scrolls.
      if (element?.textContent !== said) return REPLACED;
      point = reachablePoint(element);
    }
    aimedAt = forClick && !point.problem ? reference : null;
    missed = false;
    return point;
  };

  tools.throughFrame = (reference, { x, y }) => {
    const frame = tools.element(reference);
    if (!frame) return REPLACED;
    const inset = (side) => Number.parseFloat(getComputedStyle(frame)[side]);
    const at = () => {
      const box = frame.getBoundingClientRect();
      return {
        x: x + box.left + frame.clientLeft + inset("paddingLeft"),
        y: y + box.top + frame.clientTop + inset("paddingTop"),
      };
    };
    if (topmostAt(at().x, at().y) !== frame) frame.scrollIntoView({ block: "center", behavior: "instant" });
    return topmostAt(at().x, at().y) === frame ? at() : { problem: "its frame is covered; `dismiss` can close that" };
  };

  // The page can shift between aiming and pressing. A press that lands elsewhere must do nothing.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(
      type,
      (event) => {
        if (!event.isTrusted) return;
        if (type === "pointerdown" && aimedAt) missed = !holds(tools.element(aimedAt), event.composedPath()[0]);
        aimedAt = null;
        if (!missed) return;
        event.preventDefault();
        event.stopImmediatePropagation();
      },
      true,
    );
  }

  tools.takeMiss = () => {
    const result = missed;
    missed = false;
    return result;
  };

  function announce(element, ...types) {
    for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  tools.announce = announce;

  tools.clickByScript = (reference) => {
    const element = tools.element(reference);
    if (!element) return REPLACED;
    element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));
    return null;
  };

  tools.choose = (reference, wanted) => {
    const list = tools.element(reference);
    if (!list) return REPLACED;
    if (list.localName !== "select") return { problem: "it is no <select>; open it and pick with two `click` steps" };
    const clean = (text) => text.replace(/\s+/g, " ").trim();
    const options = [...list.options];
    const option = options.find((o) => o.value === wanted) ?? options.find((o) => clean(o.label) === clean(wanted));
    if (!option)
      return {
        problem: `it has no option "${wanted}", only: ${options
          .map((o) => o.label)
          .slice(0, 30)
          .join(", ")}`,
      };
    if (list.disabled || option.disabled) return { problem: "it is disabled" };
    list.focus();
    for (const other of options) other.selected = other === option;
    announce(list, "input", "change");
    return null;
  };

  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);

  // An application often fixes the page and scrolls its largest pane instead.
  let mainPane = null; // while a list grows, one that fills most of the view is not looked for again
  function pageScroller() {
    const page = document.scrollingElement;
    if (page.scrollHeight > page.clientHeight + 1) return page;
    const area = (element) => element.clientWidth * element.clientHeight;
    const fillsView = (pane) => pane && scrolls(pane) && area(pane) * 2 > innerWidth * innerHeight;
    if (!(tools.keepsChanges() && fillsView(mainPane))) {
      mainPane = [...document.querySelectorAll("*")].filter(scrolls).sort((a, b) => area(b) - area(a))[0];
    }
    return mainPane ?? page;
  }

  function scrollerOf(element) {
    if (!element) return pageScroller();
    if (scrolls(element)) return element;
    const inner = [...element.querySelectorAll("*")].find(scrolls);
    return inner ?? (element.parentElement ? scrollerOf(element.parentElement) : pageScroller());
  }

  tools.scroll = (reference, screens) => {
    const element = reference && tools.element(reference);
    if (reference && !element) return REPLACED;
    const box = scrollerOf(element);
    const isPage = box === document.scrollingElement;
    if (!isPage) box.scrollIntoView({ block: "nearest", behavior: "instant" });
    // Anchoring would carry the view past rows that load above a footer.
    for (const part of isPage ? [box, document.body] : [box]) part.style.overflowAnchor = "none";
    const before = box.scrollTop;
    box.scrollBy({ top: screens * Math.min(box.clientHeight, innerHeight), behavior: "instant" });
    tools.scrolled = true; // the page hears of it at the next frame
    return box.scrollTop !== before;
  };

  // Tells whether anything moved.
  tools.scrollPast = (reference) => {
    const element = tools.element(reference);
    if (!element) return false;
    const before = element.getBoundingClientRect().top;
    const isLow = element.getBoundingClientRect().bottom > innerHeight / 2;
    if (isLow)
      element.scrollIntoView({ block: element.offsetHeight > innerHeight / 2 ? "end" : "start", behavior: "instant" });
    if (isLow && element.offsetHeight > innerHeight / 2) scrollBy({ top: innerHeight / 2, behavior: "instant" });
    tools.scrolled = element.getBoundingClientRect().top !== before;
    return tools.scrolled;
  };

  let scrolledFrom = []; // each box around a list, and where it stood

  // First to what follows the row, since a tall footer would carry a load marker past the view. Tells whether it moved.
  tools.scrollToEnd = async (reference) => {
    const row = tools.element(reference);
    if (!row) return false;
    const around = [];
    for (let at = row; at; at = at.assignedSlot ?? at.parentElement ?? at.getRootNode().host) around.push(at);
    scrolledFrom = around.map((box) => ({ box, top: box.scrollTop, left: box.scrollLeft }));
    const scrollers = around.slice(1).filter((box) => box === document.scrollingElement || scrolls(box));
    const hasMoved = () => scrolledFrom.some(({ box, top, left }) => box.scrollTop !== top || box.scrollLeft !== left);
    row.scrollIntoView({ block: "end", behavior: "instant" });
    scrollers[0]?.scrollBy({ top: Math.min(scrollers[0].clientHeight, innerHeight) / 2, behavior: "instant" });
    if (!hasMoved()) return false;
    await tools.frame();
    await tools.frame();
    for (const box of scrollers) box.scrollTo({ top: box.scrollHeight, behavior: "instant" });
    tools.scrolled = true;
    return true;
  };

  tools.scrollBack = () => {
    for (const { box, top, left } of scrolledFrom) box.scrollTo({ top, left, behavior: "instant" });
    tools.scrolled = true;
  };

  tools.boxes = (references, within) => {
    const scroller = within && scrollerOf(tools.element(within));
    const [left, top] = [scrollX, scroller ? scroller.scrollTop : scrollY];
    return references.map((reference) => {
      const box = tools.element(reference)?.getBoundingClientRect();
      return box ? { x: box.x + left, y: box.y + top, width: box.width, height: box.height } : null;
    });
  };

  // A file saved by script would land on the browser's host, so it is caught here instead.
  function save(link) {
    saved = { name: link.download, url: link.href, blob: blobs.get(link.href) };
  }
  const isSaving = (link) => link?.hasAttribute?.("download") && link.href;
  const { createObjectURL } = URL;
  URL.createObjectURL = (source) => {
    const url = createObjectURL(source);
    if (source instanceof Blob) blobs.set(url, source);
    if (blobs.size > 20) blobs.delete(blobs.keys().next().value);
    return url;
  };
  addEventListener("click", (event) => {
    const link = event.composedPath().find(isSaving);
    if (!link || event.defaultPrevented) return;
    event.preventDefault();
    save(link);
  });
  for (const name of ["click", "dispatchEvent"]) {
    const native = HTMLAnchorElement.prototype[name];
    HTMLAnchorElement.prototype[name] = function (...given) {
      const clicked = name === "click" || given[0]?.type === "click";
      return clicked && isSaving(this) ? save(this) : native.apply(this, given);
    };
  }

  tools.savedFile = async (maxBytes) => {
    const file = saved;
    saved = null;
    if (!file || /^https?:/.test(file.url)) return file && { url: file.url };
    const blob = file.blob ?? (await (await fetch(file.url)).blob());
    if (blob.size > maxBytes) throw new Error(`the file is larger than ${maxBytes / 1e6} MB`);
    const reader = new FileReader();
    await new Promise((resolve) => {
      reader.onloadend = resolve;
      reader.readAsDataURL(blob);
    });
    return { name: file.name, base64: reader.result.slice(reader.result.lastIndexOf(",") + 1) };
  };

  // Hides every element that shows one of these texts, until the next call.
  tools.conceal = (secrets) => {
    for (const [element, visibility] of concealed) element.style.visibility = visibility;
    if (concealed.length && document.activeElement === document.body) focused?.focus({ preventScroll: true });
    [concealed, focused] = [[], document.activeElement];
    const roots = secrets.length ? [document] : [];
    for (const root of roots) {
      for (const element of root.querySelectorAll("*")) {
        if (element.shadowRoot) roots.push(element.shadowRoot);
        const texts = [
          element.type !== "password" && element.value,
          ...[...element.childNodes].map((node) => node.data),
        ];
        if (!texts.some((text) => typeof text === "string" && secrets.some((s) => text.includes(s)))) continue;
        concealed.push([element, element.style.visibility]);
        element.style.visibility = "hidden";
      }
    }
  };
})();
