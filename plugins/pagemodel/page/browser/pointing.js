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

  tools.outlines = (handles) =>
    handles.flatMap((handle) => {
      const box = tools.nodeOf(handle)?.getBoundingClientRect();
      const seen = box?.width && box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
      return seen ? [[box.x, box.y, box.width, box.height].map(Math.round)] : [];
    });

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

  tools.reveal = (handle) => tools.nodeOf(handle)?.scrollIntoView({ block: "nearest", behavior: "instant" });
})();
