// Work that a page may have under way, which cannot be counted. A page that may have some is given two more frames.
(() => {
  const tools = globalThis.__pagemodel;
  const { onUse } = tools;
  let mayDraw = false; // for as long as the page lives

  const note = () => {
    mayDraw = true;
  };
  for (const name of ["requestAnimationFrame", "requestIdleCallback", "IntersectionObserver", "ResizeObserver"]) {
    onUse(globalThis, name, note);
  }
  onUse(IDBFactory.prototype, "open", note);

  // What answers from another thread or process, and soon.
  for (const name of ["Worker", "FileReader", "createImageBitmap"]) onUse(globalThis, name, note);
  addEventListener("message", note);
  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
    onUse(globalThis.WebAssembly, name, note);
  }
  for (const name of ["text", "arrayBuffer", "bytes"]) onUse(Blob.prototype, name, note);
  for (const name of ["decrypt", "digest", "importKey"]) onUse(globalThis.SubtleCrypto?.prototype, name, note);
  for (const name of ["open", "match"]) onUse(globalThis.CacheStorage?.prototype, name, note);
  onUse(globalThis.FontFaceSet?.prototype, "load", note);
  onUse(HTMLImageElement.prototype, "decode", note);
  onUse(globalThis.LockManager?.prototype, "request", note);

  // A page hears of its own scrolling, and of a dialog that it has closed, only at the next frame.
  let isEventDue = false;
  const expectEvent = () => {
    isEventDue = true;
  };
  const noteEvent = () => {
    isEventDue = false;
  };
  for (const owner of [globalThis, Element.prototype]) {
    for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) onUse(owner, name, expectEvent);
  }
  for (const name of ["scrollTop", "scrollLeft"]) {
    const property = Object.getOwnPropertyDescriptor(Element.prototype, name);
    onUse(property, "set", expectEvent);
    Object.defineProperty(Element.prototype, name, property);
  }
  onUse(HTMLDialogElement.prototype, "close", expectEvent);
  for (const type of ["scroll", "close"]) addEventListener(type, noteEvent, true);

  // Frameworks put off their work by messages to themselves, and are idle once all of those have arrived.
  let silentChannels = 0; // an end of these may be in another frame
  let messagesUnderWay = 0;

  function watchChannel({ port1, port2 }) {
    let isSilent = true;
    silentChannels++;
    for (const port of [port1, port2]) {
      port.addEventListener("message", () => {
        messagesUnderWay--;
        if (isSilent) silentChannels--;
        isSilent = false;
      });
    }
  }

  onUse(globalThis, "MessageChannel", watchChannel);
  onUse(MessagePort.prototype, "postMessage", () => messagesUnderWay++);

  // A script is compiled in the background. Its element, if it has one, hears when it has run.
  const haveRun = new Set();
  const noteRun = ({ target }) => target.localName === "script" && haveRun.add(target.src);
  for (const type of ["load", "error"]) document.addEventListener(type, noteRun, true);

  const hasFrames = () => document.querySelector("iframe, frame") !== null;

  function mayBeStarting(scripts) {
    const areDone = scripts.every((url) => haveRun.has(url));
    haveRun.clear(); // a URL may be loaded once more
    if (!scripts.length) return false;
    const awaitsEvents = scrollX !== 0 || scrollY !== 0 || hasFrames() || document.getAnimations().length > 0;
    return !areDone || awaitsEvents;
  }

  // `scripts` are the URLs of those that have arrived since the last action.
  tools.needsFrames = (scripts) => {
    const hasMessages = silentChannels > 0 || messagesUnderWay !== 0;
    const needsFrames = mayBeStarting(scripts) || mayDraw || isEventDue || hasMessages;
    isEventDue = false; // a scroll that moves nothing has no event
    return needsFrames;
  };
})();
