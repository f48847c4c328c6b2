// Copies the DOM and the storage in one go, and finds the copy's elements again.
(() => {
  const tools = globalThis.__pagemodel;
  const AREAS = ["localStorage", "sessionStorage"];
  const { setItem, clear } = Storage.prototype;
  const FAR_LEFT = -900; // pixels
  const SHADOW_ROOT = -1; // in place of a shape's number
  const BY_STYLE_TOO = { visibilityProperty: true };
  const { ELEMENT_NODE, TEXT_NODE, CDATA_SECTION_NODE } = Node;
  let taken = []; // per element of the last snapshot: [element, parent's handle, place among its siblings]

  const wellFormed = (text) => (text.isWellFormed() ? text : text.toWellFormed());

  function attributesOf(element, tag = element.localName) {
    const attributes = element.getAttributeNames();
    for (let n = 0; n < attributes.length; n++) {
      attributes[n] = [attributes[n], wellFormed(element.getAttribute(attributes[n]) ?? "")];
    }
    if (tag === "input" || tag === "option") addEntries(element, attributes);
    return attributes;
  }

  // What was typed or ticked lives in properties, where no selector would see it.
  function addEntries(element, attributes) {
    const set = (name, value) => {
      const at = attributes.findIndex(([other]) => other === name);
      if (at >= 0) attributes.splice(at, 1);
      if (value !== null) attributes.push([name, value]);
    };
    if (element instanceof HTMLInputElement) {
      if (element.checked !== element.defaultChecked) set("checked", element.checked ? "" : null);
      const typed = !["password", "checkbox", "radio"].includes(element.type);
      if (typed && element.value !== element.defaultValue) set("value", wellFormed(element.value));
    } else if (element instanceof HTMLOptionElement && element.selected !== element.defaultSelected) {
      if (!element.selected || element.index > 0) set("selected", element.selected ? "" : null);
    }
  }

  function isHidden(element, parentHidden) {
    if (element.checkVisibility(BY_STYLE_TOO)) return false;
    // These have no box of their own, and show with their parent.
    const boxless = ["option", "optgroup", "area"].includes(element.localName);
    return parentHidden || !(boxless || getComputedStyle(element).display === "contents");
  }

  function isOutOfSight(element) {
    if (!element.firstChild || element.offsetWidth === undefined) return false;
    const isTiny = element.offsetWidth <= 1 || element.offsetHeight <= 1;
    if (!isTiny && element.offsetLeft > FAR_LEFT) return false;
    const style = getComputedStyle(element);
    const isClipped = style.overflow !== "visible" || (style.fontSize === "0px" && !element.firstElementChild);
    return isTiny ? isClipped : style.position === "absolute";
  }

  // What neither markup nor visibility tells. It goes beside the attributes, since items are known by those.
  function liveFactsOf(element, { hidden, cell }, tag = element.localName) {
    let facts = tools.cameLate(element) ? { late: true } : null;
    if (tag === "textarea" && element instanceof HTMLTextAreaElement) {
      facts = { ...facts, value: wellFormed(element.value) };
    } else if (tag === "select" && element instanceof HTMLSelectElement) {
      facts = { ...facts, picked: [...element.selectedOptions].map((option) => option.index) };
    } else if (cell?.hidden && getComputedStyle(element).display === "none") {
      facts = { ...facts, undisplayed: true };
    } else if (cell && !hidden && isOutOfSight(element)) {
      facts = { ...facts, out_of_sight: true };
    }
    return facts;
  }

  const windowIndex = (parent, child) => Array.from({ length: parent.length }, (_, n) => parent[n]).indexOf(child);

  tools.facts = { attributesOf, isHidden, liveFactsOf, windowIndex };

  tools.framePath = () => {
    const path = [];
    for (let at = window; at !== at.parent; at = at.parent) path.unshift(windowIndex(at.parent, at));
    return path;
  };

  // The page's nodes in document order. Each is a text, or the number of a shape: a tag with its attributes.
  // This runs once in each new page, before it can be optimised, so it makes few objects and few calls to the DOM.
  function copyTree(maxNodes) {
    const copy = { nodes: [], parents: [], shapes: [], hidden: [], live: [], frames: [] };
    const { nodes, parents, shapes, live, frames } = copy;
    const shapeNumbers = new Map();
    const levels = []; // the elements and shadow roots whose children are being copied
    taken = [];
    tools.forgetChanges();

    function shapeNumber(tag, attributes) {
      let key = tag;
      for (let n = 0; n < attributes.length; n++) {
        key += ` ${attributes[n][0]} ${attributes[n][1].length} ${attributes[n][1]}`;
      }
      let number = shapeNumbers.get(key);
      if (number === undefined) {
        number = shapes.push([tag, attributes]) - 1;
        shapeNumbers.set(key, number);
      }
      return number;
    }

    function enter(node, shape, outer, place, hidden) {
      const handle = taken.push([node, outer.handle, place]) - 1;
      const level = { handle, hidden, cell: outer.cell, next: node.firstChild, elements: 0 };
      nodes.push(shape);
      parents.push(outer.handle);
      if (hidden) copy.hidden.push(handle);
      levels.push(level);
      return level;
    }

    function enterElement(element, outer) {
      const tag = element.localName;
      const hidden = isHidden(element, outer.hidden);
      const level = enter(element, shapeNumber(tag, attributesOf(element, tag)), outer, outer.elements++, hidden);
      const facts = liveFactsOf(element, level, tag);
      if (facts) live.push([level.handle, facts]);
      if (tag === "td" || tag === "th") level.cell = { hidden };
      if (tag === "iframe" || tag === "frame") frames.push([level.handle, windowIndex(window, element.contentWindow)]);
      if (element.shadowRoot) enter(element.shadowRoot, SHADOW_ROOT, level, -1, hidden);
    }

    if (document.documentElement) enterElement(document.documentElement, { handle: -1, hidden: false, elements: 0 });
    while (levels.length) {
      if (nodes.length > maxNodes) return { nodes: null, frames };
      const level = levels[levels.length - 1];
      const node = level.next;
      if (!node) {
        levels.pop();
        continue;
      }
      level.next = node.nextSibling;
      const type = node.nodeType;
      if (type === ELEMENT_NODE) {
        enterElement(node, level);
      } else if (type === TEXT_NODE || type === CDATA_SECTION_NODE) {
        nodes.push(wellFormed(node.data));
        parents.push(level.handle);
      }
    }
    return copy;
  }

  async function readStorage() {
    try {
      const rows = AREAS.flatMap((area) => Object.entries(globalThis[area]).map((entry) => [area, ...entry]));
      const databases = tools.usesDatabases ? await indexedDB.databases() : [];
      return [...rows, ...databases.map(({ name }) => ["indexedDB", name, ""])];
    } catch {
      return []; // an error page or a sandboxed frame has no storage
    }
  }

  tools.snapshot = async (maxNodes, have) => ({
    ...(have ? tools.changesSince(have, maxNodes) : copyTree(maxNodes)),
    url: location.href,
    base: document.baseURI,
    charset: document.characterSet,
    conduct: { ...tools.conduct(), data: have ? [] : [...tools.readBodies] }, // a change tells the new ones
    path: tools.framePath(),
    history: globalThis.navigation?.currentEntry?.index ?? -1,
    storage: await readStorage(),
  });

  tools.leave = async () => {
    tools.silence();
    for (const name of ["setItem", "removeItem", "clear"]) Storage.prototype[name] = () => {};
    Object.defineProperty(document, "cookie", { get: () => "", set() {}, configurable: true });
    window.name = "";
    return { url: location.href, storage: await readStorage() };
  };

  tools.restoreStorage = async (rows) => {
    for (const area of AREAS) clear.call(globalThis[area]);
    for (const [area, name, value] of rows) if (AREAS.includes(area)) setItem.call(globalThis[area], name, value);
    for (const { name } of await indexedDB.databases()) {
      if (!rows.some((row) => row[0] === "indexedDB" && row[1] === name)) indexedDB.deleteDatabase(name);
    }
  };

  function inSamePlace(handle) {
    const [node, parent, place] = taken[handle] ?? [];
    if (!node || node.isConnected) return node;
    const holder = parent < 0 ? document : inSamePlace(parent);
    return place < 0 ? holder?.shadowRoot : holder?.children[place];
  }

  tools.forgetHandles = () => {
    taken = [];
  };
  tools.setHandle = (handle, node, parent, place) => {
    if (taken[handle]?.[2] !== place) taken[handle] = [node, parent, place];
  };
  tools.handleOf = (element) => taken.findLastIndex(([node]) => node === element);
  tools.nodeOf = (handle) => taken[handle]?.[0];

  tools.says = (element, text) => element.textContent.replace(/\s+/g, "").startsWith(text);

  // A rebuilt element is the same one if it stands in the same place and says the same.
  tools.element = ({ handle, text }) => {
    const original = taken[handle]?.[0];
    if (original?.isConnected) return original;
    const twin = inSamePlace(handle);
    return twin &&
      twin.localName === original.localName &&
      twin.textContent === original.textContent &&
      tools.says(twin, text)
      ? twin
      : null;
  };
})();
