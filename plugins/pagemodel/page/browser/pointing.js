// For a person who looks at the page: what lies under their pointer, and where elements are in the viewport.
(() => {
  const tools = globalThis.__pagemodel;

  function contentOrigin(frame) {
    const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
    return {
      x: box.left + frame.clientLeft + Number.parseFloat(style.paddingLeft),
      y: box.top + frame.clientTop + Number.parseFloat(style.paddingTop),
    };
  }

  tools.contentOrigin = (handle) => contentOrigin(tools.nodeOf(handle));

  tools.hit = (x, y) => {
    const top = tools.topmostAt(x, y);
    return top && tools.handleOf(top.closest("svg") ?? top);
  };

  function* selfAndAncestors(element) {
    for (let at = element; at; at = at.assignedSlot ?? at.parentElement ?? at.getRootNode().host) yield at;
  }

  // The boxes that cut an element off. A positioned one escapes those that it is not placed in.
  function* panesAround(element) {
    let { position } = getComputedStyle(element);
    for (const pane of [...selfAndAncestors(element)].slice(1)) {
      if (position === "fixed" || pane === document.body) return;
      const style = getComputedStyle(pane);
      if (/^(inline|contents)$/.test(style.display)) continue;
      if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
      position = style.position;
      if (!style.overflow.includes("visible")) yield pane.getBoundingClientRect();
    }
  }

  // A header that stays at this point while the element scrolls under it.
  function headerOver(element, x, y) {
    const around = [...selfAndAncestors(element)];
    const above = [...selfAndAncestors(tools.topmostAt(x, y))];
    if (above.includes(element)) return null;
    return above.find((other) => !around.includes(other) && /sticky|fixed/.test(getComputedStyle(other).position));
  }

  function partInView(element) {
    const box = element.getBoundingClientRect();
    if (box.bottom <= 0 || box.top >= innerHeight) return null;
    const boxes = [box, new DOMRect(0, 0, innerWidth, innerHeight), ...panesAround(element)];
    const edges = (side) => boxes.map((one) => one[side]);
    const left = Math.max(...edges("left"));
    const right = Math.min(...edges("right"));
    const bottom = Math.min(...edges("bottom"));
    const start = Math.max(...edges("top"));
    const header = headerOver(element, (left + right) / 2, start + 1);
    const top = header ? header.getBoundingClientRect().bottom : start;
    return left < right && top < bottom ? [left, top, right - left, bottom - top].map(Math.round) : null;
  }

  tools.outlines = (handles) =>
    handles
      .map((handle) => tools.nodeOf(handle))
      .map((element) => element && partInView(element))
      .filter(Boolean);

  const PLAIN_TARGETS = "img, svg, input, select, textarea, button";
  const hasOwnText = (element) => [...element.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim());

  function* elementsIn(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
    }
  }

  // The first line of every text, picture and control whose middle is in view and not covered.
  tools.targets = () =>
    [...elementsIn(document)].flatMap((element) => {
      const box = (hasOwnText(element) || element.matches(PLAIN_TARGETS)) && element.getClientRects()[0];
      const top = box?.width > 0 && tools.topmostAt(box.x + box.width / 2, box.y + box.height / 2);
      return top && element.contains(top) ? [[box.x, box.y, box.width, box.height].map(Math.round)] : [];
    });

  // As a wheel does: the innermost box that can still move.
  tools.wheel = (x, y, left, top) => {
    const moves = (box) => {
      const before = [box.scrollLeft, box.scrollTop];
      box.scrollBy({ left, top, behavior: "instant" });
      return box.scrollLeft !== before[0] || box.scrollTop !== before[1];
    };
    for (let box = tools.topmostAt(x, y); box; box = box.parentElement ?? box.getRootNode().host) {
      if (/auto|scroll/.test(getComputedStyle(box).overflow) && moves(box)) return true;
    }
    return moves(document.scrollingElement);
  };

  const isPane = (box) =>
    !box.contains(document.body) &&
    box.scrollHeight > box.clientHeight + 1 &&
    /auto|scroll/.test(getComputedStyle(box).overflowY);

  tools.isInAPane = (handle) => [...selfAndAncestors(tools.nodeOf(handle))].some(isPane);

  tools.reveal = (handle) => tools.nodeOf(handle)?.scrollIntoView({ block: "nearest", behavior: "instant" });
})();
