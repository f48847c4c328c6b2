// A list that draws only a window of its rows or columns: finds one by the blank room beside it, and moves the window.
(() => {
  const tools = globalThis.__pagemodel;
  const INDEX_NAMES = ["aria-rowindex", "aria-posinset", "row-index", "data-index"];
  const HEADINGS = "thead > tr, [role=row]:has(> [role=columnheader])";
  const LEAST_BLANK_COLUMN = 40; // pixels
  const LONG_LIST = 300; // children
  const END_OF_LIST = 10;
  const nextFrame = requestAnimationFrame.bind(globalThis);
  const now = performance.now.bind(performance);
  let list = null; // { holders, headings, down, across }: what holds the rows, and what scrolls them
  let drawnAgain = null;

  const boxOf = (element) => element.getBoundingClientRect();
  const parentOf = (element) => element.parentElement ?? element.getRootNode().host;
  const isPage = (box) => box === document.scrollingElement;
  const hasContent = (element) =>
    element.textContent.trim() !== "" || element.shadowRoot !== null || element.querySelector("img, a, input") !== null;
  const isSized = (element) => /\d/.test(element.getAttribute("style") ?? "");

  function indexOf(row) {
    const given = INDEX_NAMES.map((name) => row.getAttribute(name)).find((value) => /^\d+$/.test(value));
    return given === undefined ? null : Number(given);
  }

  const isDrawn = (row) => boxOf(row).height > 0 && hasContent(row);
  const rowsOf = (holder) => [...holder.children].filter(isDrawn);

  function endsOf(holder) {
    const { children } = holder;
    const first = Array.from({ length: END_OF_LIST }, (_, n) => children[n]);
    return [...first, ...first.map((_, n) => children[children.length - END_OF_LIST + n])];
  }

  function cellsOf(row) {
    let holder = row;
    while (holder.childElementCount === 1 && holder.firstElementChild.childElementCount)
      holder = holder.firstElementChild;
    return [...holder.children].filter(
      (cell) => hasContent(cell) || cell.matches("td, th, [role$=cell], [aria-colindex]"),
    );
  }

  function scrollerOf(element, overflow, size, room) {
    for (let box = element; box && box !== document.body && box !== document.documentElement; box = parentOf(box)) {
      if (box[size] > box[room] + 1 && /auto|scroll|hidden/.test(getComputedStyle(box)[overflow])) return box;
    }
    return null;
  }

  // Where the scroller's content begins, in the viewport.
  const originY = (box) => (isPage(box) ? 0 : boxOf(box).top + box.clientTop) - box.scrollTop;
  const originX = (box) => boxOf(box).left + box.clientLeft - box.scrollLeft;

  // The boxes that keep room for rows: those that a script has sized, and empty ones among the rows.
  function keepersOfRoom(holder, down, children) {
    const keepers = children.filter((child) => !hasContent(child));
    for (let at = holder; at && at !== down && at !== document.body; at = parentOf(at)) {
      const blanks = [at.previousElementSibling, at.nextElementSibling].filter((other) => other && !hasContent(other));
      keepers.push(...[at, ...blanks].filter(isSized));
      const others = [...(parentOf(at)?.children ?? [])].filter((other) => other !== at && hasContent(other));
      if (isPage(down) && others.some((other) => boxOf(other).height > 0)) break;
    }
    return keepers.map(boxOf).filter((box) => box.height > 0);
  }

  // In the scroller's content: the stretch that the drawn rows cover, and the room that is kept for all of them.
  function extentOf(holder, down, children = [...holder.children]) {
    const rows = children.filter(isDrawn).map(boxOf);
    if (!rows.length) return null;
    const all = [...rows, ...keepersOfRoom(holder, down, children)];
    const origin = originY(down);
    const least = (boxes) => boxes.reduce((top, box) => Math.min(top, box.top), Infinity) - origin;
    const most = (boxes) => boxes.reduce((bottom, box) => Math.max(bottom, box.bottom), -Infinity) - origin;
    const extent = {
      first: least(rows),
      last: most(rows),
      start: least(all),
      end: most(all),
      pitch: rows.at(-1).height,
    };
    // A box that holds nothing but the rows may keep their room in any way.
    const isAlone = () => !isPage(down) && down.textContent.length < holder.textContent.length * 1.5;
    if (down.scrollHeight - extent.last > down.clientHeight / 2 && isAlone()) extent.end = down.scrollHeight;
    return extent;
  }

  function hidesRows(holder, down, inViewOnly) {
    // Where the two ends of a long list leave no blank room, the rows between them leave none either.
    const ends = holder.childElementCount > LONG_LIST && extentOf(holder, down, endsOf(holder));
    if (ends && (!leavesRoom(ends, down) || (inViewOnly && reachesAcrossView(ends, down)))) return false;
    return leavesRoom(extentOf(holder, down), down);
  }

  function reachesAcrossView(extent, down) {
    const top = Math.max(down.scrollTop, extent.start);
    const bottom = Math.min(down.scrollTop + down.clientHeight, extent.end);
    // Headings and totals that stay in view take the place of a few rows.
    const slack = extent.pitch * 2;
    return extent.first <= top + slack && extent.last >= bottom - slack;
  }

  function leavesRoom(extent, down) {
    if (!extent) return false;
    const above = extent.first - extent.start >= extent.pitch * 0.9 && extent.start < down.scrollTop;
    const below = extent.end - extent.last >= extent.pitch * 0.9 && extent.end > down.scrollTop + down.clientHeight + 1;
    return above || below;
  }

  function spanOf(holder, across) {
    const parts = rowsOf(holder)
      .slice(-40)
      .flatMap((row) => (cellsOf(row).length > 1 ? cellsOf(row) : [row]));
    const boxes = parts.filter((part) => getComputedStyle(part).position !== "sticky").map(boxOf);
    const origin = originX(across);
    return {
      first: Math.min(...boxes.map((box) => box.left)) - origin,
      last: Math.max(...boxes.map((box) => box.right)) - origin,
    };
  }

  function hidesColumns(holder, across) {
    if (!across || !rowsOf(holder).length) return false;
    const { first, last } = spanOf(holder, across);
    const hiddenLeft = across.scrollLeft > 0 && first > LEAST_BLANK_COLUMN;
    // Columns that do not even fill the view are all there.
    const fillsView = last > across.scrollLeft + across.clientWidth - LEAST_BLANK_COLUMN;
    return hiddenLeft || (fillsView && across.scrollWidth - last > LEAST_BLANK_COLUMN);
  }

  // A script may replace the element that holds the rows, and the new one then stands in its place.
  function follower(element) {
    const line = [];
    for (let at = element; at.parentElement; at = at.parentElement)
      line.push([at, [...at.parentElement.children].indexOf(at)]);
    const find = (depth) => {
      const [known, place] = line[depth] ?? [];
      return !known || known.isConnected ? known : find(depth + 1)?.children[place];
    };
    return () => find(0) ?? element;
  }

  // Tells which of these elements' children are drawn in part, and takes those for the list.
  tools.findWindow = (references, inViewOnly) => {
    const suspects = references
      .map(tools.element)
      .filter(Boolean)
      .map((holder) => {
        const down = scrollerOf(holder, "overflowY", "scrollHeight", "clientHeight") ?? document.scrollingElement;
        const across = scrollerOf(holder, "overflowX", "scrollWidth", "clientWidth");
        return {
          holder,
          down,
          across,
          rows: hidesRows(holder, down, inViewOnly),
          columns: hidesColumns(holder, across),
        };
      });
    const hiding = suspects.filter(({ rows, columns }) => rows || columns);
    const found = hiding.filter(
      ({ holder }) => !hiding.some((outer) => outer.holder !== holder && outer.holder.contains(holder)),
    );
    list = null;
    if (!found.length) return null;
    const wide = found.find(({ columns }) => columns);
    const grid = wide?.holder.closest("table, [role=grid], [role=treegrid], [role=table]");
    const headings = [...(grid?.querySelectorAll(HEADINGS) ?? [])].map((row) => row.parentElement);
    list = {
      holders: found.map(({ holder }) => follower(holder)),
      headings: [...new Set(headings)].filter((holder) => !found.some((one) => one.holder === holder)).map(follower),
      down: found[0].down,
      across: wide?.across,
    };
    return { rows: found.some(({ rows }) => rows), columns: Boolean(wide) };
  };

  const allHolders = () => [...list.holders, ...list.headings].map((find) => find());

  const isSplit = (row) => Boolean(list.across) && cellsOf(row).length > 1;

  function cellKey(cell, row) {
    if (cell.hasAttribute("aria-colindex")) return Number(cell.getAttribute("aria-colindex"));
    const pinned = getComputedStyle(cell).position === "sticky";
    return Math.round(boxOf(cell).left - boxOf(row).left - (pinned ? list.across.scrollLeft : 0));
  }

  function placeOf(row, holder, isHeading) {
    const [box, around] = [boxOf(row), boxOf(holder)];
    const y = box.top - (isHeading ? around.top : originY(list.down));
    const x = isSplit(row) ? 0 : box.left - around.left;
    return { index: indexOf(row), isHeading, x, y, width: box.width, height: box.height };
  }

  function readWindow() {
    const { down, across } = list;
    const holders = allHolders().map((holder, number) => ({
      handle: tools.handleOf(holder),
      rows: rowsOf(holder).map((row) => ({
        handle: tools.handleOf(row),
        ...placeOf(row, holder, number >= list.holders.length),
        cells: isSplit(row) ? cellsOf(row).map((cell) => [cellKey(cell, row), tools.handleOf(cell)]) : [],
      })),
    }));
    return {
      holders,
      down: { at: down.scrollTop, room: down.clientHeight, size: down.scrollHeight },
      across: across ? { at: across.scrollLeft, room: across.clientWidth, size: across.scrollWidth } : null,
      extent: extentOf(list.holders[0](), down),
    };
  }

  function coversView() {
    const { down, across } = list;
    const holder = list.holders[0]();
    const extent = extentOf(holder, down);
    if (!extent || !reachesAcrossView(extent, down)) return false;
    if (!across) return true;
    // A grid may keep some room after its last column.
    const right = Math.min(across.scrollLeft + across.clientWidth, across.scrollWidth - across.clientWidth / 2);
    return spanOf(holder, across).last > right - LEAST_BLANK_COLUMN;
  }

  // A busy browser may take long over one frame, so this counts frames and not time. A hidden tab draws none.
  const frame = () => tools.within(2000, new Promise(nextFrame)).catch(() => {});

  // Until the rows in view are drawn, or `patience` is over, and then until they have stopped changing.
  async function drawn(patience) {
    const began = now();
    const content = () => list.holders.map((find) => find().textContent).join();
    let [before, frames] = [null, 0];
    for (;;) {
      await frame();
      await frame();
      const waited = now() - began;
      const steady = before === content() || (waited > 500 && frames > 10);
      if (steady && (coversView() || (waited > patience && frames > 4))) return;
      [before, frames] = [content(), frames + 2];
    }
  }

  tools.moveWindow = async ({ top, left }, patience) => {
    if (!list) return;
    list.down.scrollTo({ top, behavior: "instant" });
    list.across?.scrollTo({ left, behavior: "instant" });
    await drawn(patience);
  };

  tools.awaitWindow = (patience) => list && drawn(patience);

  // Scrolls back to where an element was seen. The reference with the handle -1 then means it.
  tools.drawAgain = async (spot, path, text) => {
    drawnAgain = null;
    await tools.moveWindow(spot, 1000);
    const holder = list && allHolders()[spot.holder];
    const distance = (row) => {
      const place = placeOf(row, holder, spot.holder >= list.holders.length);
      if (spot.row_index !== null && place.index !== spot.row_index) return Infinity;
      return Math.abs(place.y - spot.y) + Math.abs(place.x - spot.x);
    };
    const rows = holder ? rowsOf(holder).filter((row) => tools.says(row, spot.said)) : [];
    const row = rows.sort((a, b) => distance(a) - distance(b))[0];
    if (!row || distance(row) === Infinity) return false;
    const start = spot.cell === null ? row : cellsOf(row).find((cell) => cellKey(cell, row) === spot.cell);
    const element = path.reduce((outer, place) => outer?.children[place], start);
    drawnAgain = element && tools.says(element, text) ? element : null;
    return drawnAgain !== null;
  };

  const elementOfSnapshot = tools.element;
  tools.element = (reference) => (reference.handle === -1 ? drawnAgain : elementOfSnapshot(reference));

  tools.alsoReport("window", () => list && readWindow());
})();
