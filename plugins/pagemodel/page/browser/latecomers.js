// What a page shows only after its requests and timers are over: batches from a socket, counters and lazy frames.
(() => {
  const tools = globalThis.__pagemodel;
  const { wrap, onUse, elementCount } = tools;
  const BATCH_GAP_MS = 1500;
  const PREAMBLE_MS = 2000; // a socket may greet, or report progress, before its first batch
  const TICK_GAP_MS = 700;
  const QUICK_INTERVAL_MS = 200;
  const MOST_TURNS = 2; // a counter seems to fall when it goes from 999 to 1.0K
  const LONGEST_COUNTER = 40; // characters
  const COUNTER = /^\D*\d[\d\s.,']*\D*$/;
  const AT_ZERO = /^\D{0,4}0(?:[.,]0+)?\D{0,4}$/;
  const nextFrame = requestAnimationFrame.bind(globalThis);
  const now = performance.now.bind(performance);
  const NativeObserver = IntersectionObserver;
  const CHANGES = { subtree: true, childList: true, characterData: true };

  const changed = ({ target }) => (target instanceof Element ? target : target.parentElement);

  // Batches

  let batchDue = 0;
  const asked = new WeakMap(); // by socket: when it was opened or last sent something

  function awaitBatches(socket) {
    const isKnown = asked.has(socket);
    asked.set(socket, now());
    if (isKnown) return;
    let most = elementCount();
    socket.addEventListener("message", () => {
      // A ticker changes texts for ever, so only a socket that adds elements is awaited for long.
      const hasGrown = elementCount() > most;
      most = Math.max(most, elementCount());
      if (hasGrown || now() < asked.get(socket) + PREAMBLE_MS) batchDue = now() + BATCH_GAP_MS;
    });
  }

  for (const name of ["WebSocket", "EventSource"]) onUse(globalThis, name, awaitBatches);
  onUse(WebSocket.prototype, "send", awaitBatches);

  // Counters

  const counters = new Map(); // by element: {number, direction, turns, at, frame}
  const quickIntervals = new Map(); // by id: when it has surely run
  let wantsFrame = false;
  let frames = 0;

  const ticks = new MutationObserver((records) => {
    for (const element of new Set(records.map(changed))) {
      const text = element && !element.firstElementChild ? element.textContent : "";
      if (text.length > LONGEST_COUNTER || !COUNTER.test(text)) continue;
      const number = Number(text.replace(/\D/g, ""));
      const last = counters.get(element) ?? { number, direction: 0, turns: 0 };
      const direction = Math.sign(number - last.number) || last.direction;
      const turns = last.turns + Number(direction === -last.direction && direction !== 0);
      counters.set(element, { number, direction, turns, at: now(), frame: frames });
    }
  });

  function watchCounters() {
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", watchCounters, { once: true });
    else ticks.observe(document, CHANGES);
  }

  onUse(globalThis, "requestAnimationFrame", () => {
    if (wantsFrame) return;
    wantsFrame = true;
    frames++;
    watchCounters();
    nextFrame(() => {
      wantsFrame = false;
    });
  });
  wrap(globalThis, "setInterval", {
    apply(native, _, given) {
      const id = native(...given);
      const ms = Number(given[1]) || 0;
      if (ms <= QUICK_INTERVAL_MS) {
        quickIntervals.set(id, now() + ms + 10);
        watchCounters();
      }
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(globalThis, name, {
      apply(native, _, [id]) {
        quickIntervals.delete(id);
        return native(id);
      },
    });
  }

  function* counting() {
    if ([...quickIntervals.values()].some((due) => now() < due)) yield "first tick";
    if (!wantsFrame && !quickIntervals.size) return;
    for (const [element, { turns, at, frame }] of counters) {
      // On a busy machine much time may pass without a frame.
      const isRecent = now() < at + TICK_GAP_MS || (wantsFrame && frames < frame + 3);
      if (!element.isConnected) counters.delete(element);
      else if (turns <= MOST_TURNS && isRecent) yield `counter ${element.localName} ${element.classList[0]}`;
    }
  }

  // What waits to come into view

  const watched = new Map(); // by element: the page's observer that waits for it
  const callbacks = new WeakMap(); // by observer
  const woken = new WeakSet();
  let scrolledFrom = null;

  wrap(globalThis, "IntersectionObserver", {
    construct(native, given, target) {
      const observer = Reflect.construct(native, given, target);
      callbacks.set(observer, given[0]);
      return observer;
    },
  });
  wrap(NativeObserver.prototype, "observe", {
    apply(native, observer, [target]) {
      native.call(observer, target);
      if (callbacks.has(observer)) watched.set(target, observer);
    },
  });
  wrap(NativeObserver.prototype, "unobserve", {
    apply(native, observer, [target]) {
      native.call(observer, target);
      if (watched.get(target) === observer) watched.delete(target);
    },
  });

  const isZero = (element) => !element.firstElementChild && AT_ZERO.test(element.textContent.trim());
  const hasGoal = (element) =>
    Object.entries(element.dataset ?? {}).some(
      ([name, value]) =>
        /^(?:count|target|to$|end|final|stop|num|value)|count(?:er|To|Up)?(?:End)?$/.test(name) && value > 0,
    );
  const holdsCounter = (target) =>
    isZero(target) || [...target.querySelectorAll("*")].some((element) => hasGoal(element) && isZero(element));

  // Scrolling there could also load more of a list, so the page's observer is only told that it came into view.
  function wakeCounters() {
    const sleepers = [...watched].filter(([target]) => target.isConnected && holdsCounter(target));
    watched.clear();
    for (const [target, observer] of sleepers) {
      const { top, bottom } = target.getBoundingClientRect();
      if (top >= 0 && bottom < innerHeight / 2) continue;
      const farSighted = new NativeObserver(
        (entries) => {
          farSighted.disconnect();
          callbacks.get(observer).call(observer, entries, observer);
        },
        { rootMargin: "1000000px" },
      );
      farSighted.observe(target);
      tools.scrolled = true;
    }
    return tools.scrolled;
  }

  function wakeFrames() {
    const lazy = [...document.querySelectorAll("iframe[loading=lazy i]")].filter((frame) => !woken.has(frame));
    for (const frame of lazy) {
      const written = frame.getAttribute("loading");
      woken.add(frame);
      frame.loading = "eager";
      frame.setAttribute("loading", written);
    }
    tools.scrolled ||= lazy.length > 0;
    return lazy.length > 0;
  }

  const visited = new WeakSet();
  const lateFrames = new WeakSet();

  function scrollToBlankFrame() {
    const isBlank = (frame) => !frame.srcdoc && !/^(?:https?|blob):/.test(frame.src);
    const hasAddress = (frame) => Object.keys(frame.dataset).some((name) => /src|url|lazy/i.test(name));
    const frames = [...document.querySelectorAll("iframe")];
    const frame = frames.find((one) => !visited.has(one) && isBlank(one) && hasAddress(one));
    if (!frame && !scrolledFrom) return false;
    if (frame) {
      visited.add(frame);
      lateFrames.add(frame);
      scrolledFrom ??= { left: scrollX, top: scrollY };
      frame.scrollIntoView({ block: "center", behavior: "instant" });
    } else {
      scrollTo({ ...scrolledFrom, behavior: "instant" });
      scrolledFrom = null;
    }
    tools.scrolled = true;
    return true;
  }

  // Format version 1 waited for none of this, and an upgrade has to know what it would have missed.

  const late = new WeakSet();
  let grewLate = false;

  const lateChanges = new MutationObserver((records) => {
    for (const record of records) {
      const added = [...record.addedNodes].filter((node) => node instanceof Element);
      for (const element of added.length ? added : [changed(record)]) if (element) late.add(element);
      grewLate ||= added.length > 0;
    }
  });

  function noteLateFrames() {
    for (const frame of document.querySelectorAll("iframe[loading=lazy i]")) {
      if (woken.has(frame) || frame.contentDocument?.URL.startsWith("http")) continue;
      if (frame.getBoundingClientRect().top > innerHeight) lateFrames.add(frame);
    }
  }

  // For a page that has otherwise settled: whether there is more to wait for.
  tools.awaitsLatecomers = ({ clocks, frames }) => {
    if (frames) noteLateFrames();
    const isAwaited =
      tools.lateWork().some((signature) => !clocks.includes(signature)) ||
      wakeCounters() ||
      (frames && (wakeFrames() || scrollToBlankFrame()));
    if (isAwaited) lateChanges.observe(document, CHANGES);
    tools.hasAwaitedLatecomers ||= isAwaited;
    return isAwaited;
  };

  tools.lateWork = () => [...(now() < batchDue ? ["batches"] : []), ...counting()];
  tools.cameLate = (element) => late.has(element) || lateFrames.has(element);
  tools.grewLate = () => {
    lateChanges.disconnect();
    return grewLate;
  };
})();
