// Lets a link be clicked, with all that the page does about that, but keeps the browser from opening it.
(() => {
  const tools = globalThis.__pagemodel;
  const ACTIVE = "a[href], area[href], button, input, label, summary";
  let listening = null;
  let held = false;

  tools.holdLink = (reference, url) => {
    listening?.abort();
    listening = new AbortController();
    held = false;
    const hold = (event) => {
      const isLastToHear = event.cancelBubble || event.currentTarget === window;
      if (!isLastToHear || event.defaultPrevented || !event.isTrusted || window.name) return;
      const link = event.composedPath().find((node) => node.matches?.(ACTIVE));
      if (link?.href !== url || link.hasAttribute("download")) return;
      event.preventDefault();
      held = true;
    };
    // Listeners that are added now run after the page's own.
    const path = [window];
    for (let at = tools.element(reference); at; at = at.assignedSlot ?? at.parentNode ?? at.host) path.push(at);
    for (const node of path) node.addEventListener("click", hold, { signal: listening.signal });
    return null;
  };

  // Tells whether the link was held. Gives null in a page that came after the click.
  tools.releaseLink = () => {
    if (!listening) return null;
    listening.abort();
    listening = null;
    return held;
  };
})();
