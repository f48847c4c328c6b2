// Copies the DOM and the storage in one go, and finds the copy's elements again.
(() => {
  const tools = globalThis.__pagemodel;
  const AREAS = ["localStorage", "sessionStorage"];
  const { setItem, clear } = Storage.prototype;
  const FAR_LEFT = -900; // pixels
  let taken = []; // per element of the last snapshot: [element, parent's handle, place among its siblings]

  const wellFormed = (text) => (text.isWellFormed() ? text : text.toWellFormed());

  function attributesOf(element) {
    const attributes = element.getAttributeNames().map((name) => [name, wellFormed(element.getAttribute(name) ?? "")]);
    const set = (name, value) => {
      const at = attributes.findIndex(([other]) => other === name);
      if (at >= 0) attributes.splice(at, 1);
      if (value !== null) attributes.push([name, value]);
    };
    // What was typed or ticked lives in properties, where no selector would see it.
    if (element instanceof HTMLInputElement) {
      if (element.checked !== element.defaultChecked) set("checked", element.checked ? "" : null);
      const typed = !["password", "checkbox", "radio"].includes(element.type);
      if (typed && element.value !== element.defaultValue) set("value", wellFormed(element.value));
    } else if (element instanceof HTMLOptionElement && element.selected !== element.defaultSelected) {
      if (!element.selected || element.index > 0) set("selected", element.selected ? "" : null);
    }
    return attributes;
  }

  function isHidden(element, parentHidden) {
    if (element.checkVisibility({ visibilityProperty: true })) return false;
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
  function liveFactsOf(element, { hidden, cell }) {
    let facts = tools.cameLate(element) ? { late: true } : null;
    if (element instanceof HTMLTextAreaElement) {
      facts = { ...facts, value: wellFormed(element.value) };
    } else if (element instanceof HTMLSelectElement) {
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

  function copyTree(maxNodes) {
    const nodes = [];
    const frames = [];
    const live = [];
    taken = [];
    const stack = document.documentElement ? [[document.documentElement, -1, 0, false]] : [];
    while (stack.length) {
      if (nodes.length > maxNodes) return { nodes: null, frames };
      const [node, parent, place, parentHidden, outerCell] = stack.pop();
      if (node instanceof Text) {
        nodes.push([parent, wellFormed(node.data)]);
        continue;
      }
      const handle = taken.push([node, parent, place]) - 1;
      const isElement = node.nodeType !== Node.DOCUMENT_FRAGMENT_NODE;
      const hidden = isElement ? isHidden(node, parentHidden) : parentHidden;
      nodes.push([parent, isElement ? node.localName : "#shadow", isElement ? attributesOf(node) : [], +hidden]);
      const facts = isElement && liveFactsOf(node, { hidden, cell: outerCell });
      if (facts) live.push([handle, facts]);
      const cell = node.localName === "td" || node.localName === "th" ? { hidden } : outerCell;
      if (node.localName === "iframe" || node.localName === "frame") {
        frames.push([handle, windowIndex(window, node.contentWindow)]);
      }
      let count = node.childElementCount;
      for (let child = node.lastChild; child; child = child.previousSibling) {
        if (child.nodeType === Node.ELEMENT_NODE) stack.push([child, handle, --count, hidden, cell]);
        else if (child instanceof Text) stack.push([child, handle]);
      }
      if (node.shadowRoot) stack.push([node.shadowRoot, handle, -1, hidden, cell]);
    }
    return { nodes, frames, live };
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
    ...(tools.changesSince(have, maxNodes) ?? copyTree(maxNodes)),
    url: location.href,
    base: document.baseURI,
    charset: document.characterSet,
    conduct: tools.conduct(),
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
