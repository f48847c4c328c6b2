// Remembers what the last snapshot held, so that the next one says only what has changed since.
(() => {
  const tools = globalThis.__pagemodel;
  const { attributesOf, isHidden, liveFactsOf, windowIndex } = tools.facts;
  const WATCHED = { subtree: true, childList: true, characterData: true, attributes: true };
  const TEXTS = [Node.TEXT_NODE, Node.CDATA_SECTION_NODE];
  const NONE = -1; // in place of a handle
  const random = crypto.getRandomValues.bind(crypto);
  const stringify = JSON.stringify;

  let copies = []; // by handle: what was last said of each element or shadow root. A parent comes before its children
  let copyOf = new WeakMap();
  let changes = []; // the last that was confirmed, and those after it
  let bodiesTold = 0;

  function mark(node, flag) {
    const copy = node && copyOf.get(node);
    if (copy) copy[flag] = true;
  }

  function note(records) {
    for (const { type, target, removedNodes } of records) {
      if (type === "attributes") mark(target, "hasNewAttributes");
      else mark(type === "childList" ? target : target.parentNode, "hasNewChildren");
      // Nothing watches a node while it is out of the page, so one that comes back is copied anew.
      for (const node of removedNodes) mark(node, "isGone");
    }
  }

  const observer = new MutationObserver(note);

  function add(node, parent, before, change) {
    const copy = {
      node,
      parent,
      handle: copies.length,
      isElement: node.nodeType === Node.ELEMENT_NODE,
      isCell: node.localName === "td" || node.localName === "th",
      isFrame: node.localName === "iframe" || node.localName === "frame",
      isControl: node.localName === "textarea" || node.localName === "select",
      // A script can change these through properties, of which no observer hears.
      isRestless: node instanceof HTMLInputElement || node instanceof HTMLOptionElement || node instanceof SVGElement,
      isGone: false,
      hasNewAttributes: true,
      hasNewChildren: true,
      children: [], // copies and texts
      index: 0, // among its parent's `children`
      shadow: null,
      cell: undefined,
      hidden: null,
      attributes: "",
      facts: null,
    };
    copies.push(copy);
    copyOf.set(node, copy);
    change.nodes.push([parent?.handle ?? NONE, before, copy.isElement ? node.localName : "#shadow", null]);
    return copy;
  }

  // Brings up to date what stands between two elements that have stayed. Gives it as copies and texts.
  function refillGap(parent, { after, before, was, now }, change) {
    if (was.length === now.length && was.every((part, n) => part === now[n])) return was;
    for (const part of was) if (typeof part !== "string") part.isGone = true;
    if (was.length) change.cuts.push([parent.handle, after, before]);
    return now.map((part) => {
      if (typeof part !== "string") return add(part, parent, before, change);
      change.nodes.push([parent.handle, before, null, part.toWellFormed()]);
      return part;
    });
  }

  function refill(parent, change) {
    const old = parent.children;
    const children = [];
    let last = null;
    let now = [];
    const closeGap = (next) => {
      const was = old.slice(last ? last.index + 1 : 0, next?.index);
      if (!was.length && !now.length) return;
      const gap = { after: last?.handle ?? NONE, before: next?.handle ?? NONE, was, now };
      for (const part of refillGap(parent, gap, change)) children.push(part);
      now = [];
    };
    for (let child = parent.node.firstChild; child; child = child.nextSibling) {
      const copy = copyOf.get(child);
      if (copy?.parent === parent && !copy.isGone) {
        closeGap(copy);
        children.push(copy);
        last = copy;
      } else if (child.nodeType === Node.ELEMENT_NODE) now.push(child);
      else if (TEXTS.includes(child.nodeType)) now.push(child.data);
    }
    closeGap(null);
    let place = 0;
    children.forEach((child, index) => {
      if (typeof child === "string") return;
      child.index = index;
      tools.setHandle(child.handle, child.node, parent.handle, place++);
    });
    parent.children = children;
    parent.hasNewChildren = false;
  }

  function newAttributesOf(copy) {
    if (!copy.isElement || !(copy.hasNewAttributes || copy.isRestless)) return null;
    const attributes = attributesOf(copy.node);
    const said = copy.attributes;
    copy.attributes = attributes.length ? stringify(attributes) : "";
    copy.hasNewAttributes = false;
    return copy.attributes === said ? null : attributes;
  }

  // A style sheet can hide any element for a change anywhere, so each one is asked.
  function restate(copy, change) {
    const { node, parent, isElement } = copy;
    const parentHidden = parent?.hidden ?? false;
    const hidden = isElement ? isHidden(node, parentHidden) : parentHidden;
    const mayHaveFacts = copy.isControl || copy.isFrame || parent?.cell || tools.hasAwaitedLatecomers;
    const facts = isElement && mayHaveFacts ? liveFactsOf(node, { hidden, cell: parent?.cell }) : null;
    const said = facts && stringify(facts);
    const attributes = newAttributesOf(copy);
    if (attributes || said !== copy.facts || hidden !== Boolean(copy.hidden)) {
      change.states.push([copy.handle, attributes, +hidden, facts]);
    }
    copy.hidden = hidden;
    copy.facts = said;
    copy.cell = copy.isCell ? { hidden } : parent?.cell;
  }

  function addShadow(host, change) {
    host.shadow = add(host.node.shadowRoot, host, NONE, change);
    tools.setHandle(host.shadow.handle, host.shadow.node, host.handle, NONE);
    observer.observe(host.shadow.node, WATCHED);
  }

  function forget() {
    observer.disconnect();
    copies = [];
    copyOf = new WeakMap();
    changes = [];
    bodiesTold = 0;
  }

  function startOver(change) {
    forget();
    tools.forgetHandles();
    observer.observe(document, WATCHED);
    if (!document.documentElement) return;
    add(document.documentElement, null, NONE, change);
    tools.setHandle(0, document.documentElement, NONE, 0);
  }

  // Brings every copy up to date, and those that it adds meanwhile. Tells whether they are within the limit.
  function update(change, frames, maxNodes) {
    let count = 0;
    for (const copy of copies) {
      copy.isGone ||= Boolean(copy.parent?.isGone);
      if (copy.isGone) continue;
      restate(copy, change);
      if (copy.hasNewChildren) refill(copy, change);
      if (!copy.shadow && copy.node.shadowRoot) addShadow(copy, change);
      if (copy.isFrame) frames.push([copy.handle, windowIndex(window, copy.node.contentWindow)]);
      count += copy.children.length;
      if (count > maxNodes) return false;
    }
    return true;
  }

  tools.forgetChanges = forget;
  tools.keepsChanges = () => copies.length > 0;

  // `have` has the ids of the last changes that were taken in, one for each frame.
  tools.changesSince = (have, maxNodes) => {
    note(observer.takeRecords());
    const confirmed = changes.findIndex(({ id }) => have.includes(id));
    const isFirst = confirmed < 0 || !copies.length || copies[0].isGone;
    const change = { id: random(new Uint32Array(2)).join("."), isFirst, cuts: [], nodes: [], states: [] };
    if (isFirst) startOver(change);
    const frames = [];
    if (!update(change, frames, maxNodes)) {
      forget();
      return { nodes: null, frames };
    }
    change.data = [...tools.readBodies].slice(bodiesTold);
    bodiesTold = tools.readBodies.size;
    // A snapshot of a page that proves to be busy is thrown away, so its change is told again.
    const untold = [...changes.slice(confirmed + 1), change];
    changes = isFirst ? untold : [changes[confirmed], ...untold];
    return { nodes: [], frames, changes: untold };
  };
})();
