// Runs before the page's own scripts, and counts the work that they have put off: timers, body reads and frames.
(() => {
  const tools = globalThis.__pagemodel;
  const SHORT_MS = 2000;
  const SOCKET_MS = 1000;
  const TRAVERSAL_MS = 500; // there may be no entry to go to
  const setTimer = setTimeout.bind(globalThis);
  const nextFrame = requestAnimationFrame.bind(globalThis);
  const postTask = globalThis.scheduler?.postTask?.bind(scheduler);
  const now = performance.now.bind(performance);
  const traverse = history.go.bind(history);
  const NativePromise = Promise;
  const stringify = JSON.stringify;

  const pending = new Map(); // a timer's id, or any token: the signature of that work
  const lasting = new Set(); // long timers and intervals, which can still change the page
  let fired = []; // [signature, time, delay, elements then]
  let unpredictable = false;
  let frameRequests = 0;
  let unanswered = 0; // requests for data
  let onRelease = () => {};

  const elementCount = () => document.getElementsByTagName("*").length;
  const sleep = (ms) => new NativePromise((resolve) => setTimer(resolve, ms));

  function wrap(owner, name, around) {
    if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], around);
  }

  function signatureOf(callback, delay) {
    const source = String(callback);
    // A promise's resolver looks the same everywhere, so its caller tells it apart.
    const caller = source.includes("[native code]") ? `${delay} ${new Error().stack}` : "";
    return source.slice(0, 160).replace(/\d+/g, "") + caller.replace(/\(?\w+:\/\/\S+/g, "").slice(0, 240);
  }

  function watchTimer(name, repeats) {
    wrap(globalThis, name, {
      apply(native, _, [callback, delay, ...rest]) {
        const ms = Number(delay) || 0;
        // An interval is a clock, unless it means to stop itself.
        const short = ms <= SHORT_MS && (!repeats || String(callback).includes("clearInterval"));
        const signature = short ? signatureOf(callback, ms) : null;
        if (typeof callback !== "function") {
          // Code given as a string can't be wrapped, so a timer of ours runs beside it.
          if (short) setTimer(hold(signature), ms + 1);
          return native(callback, delay);
        }
        const id = native(
          function (...given) {
            if (!repeats) forget(id);
            if (short && fired.push([signature, now(), ms, elementCount()]) > 4000) fired = fired.slice(2000);
            return callback.apply(this, given);
          },
          delay,
          ...rest,
        );
        if (short) pending.set(id, signature);
        else lasting.add(id);
        return id;
      },
    });
  }

  function forget(id) {
    pending.delete(id);
    lasting.delete(id);
  }

  function hold(signature) {
    const token = {};
    pending.set(token, signature);
    return () => {
      pending.delete(token);
      onRelease();
    };
  }

  function watchPromise(owner, name, signature) {
    wrap(owner, name, {
      apply(native, self, given) {
        const result = Reflect.apply(native, self, given);
        const release = hold(signature(self));
        result.then(release, release);
        return result;
      },
    });
  }

  function onUse(owner, name, note) {
    wrap(owner, name, {
      apply(native, self, given) {
        note(self);
        return Reflect.apply(native, self, given);
      },
      construct(native, given, target) {
        const made = Reflect.construct(native, given, target);
        note(made);
        return made;
      },
    });
  }

  function noteBody(url) {
    tools.readBodies.add(url);
    return `body ${url.split("?")[0]}`;
  }

  Object.assign(tools, { wrap, onUse, hold, elementCount, readBodies: new Set() });

  function awaitReply(channel) {
    unpredictable = true;
    const release = hold("reply");
    for (const event of ["message", "close", "error"]) channel.addEventListener(event, release, { once: true });
    setTimer(release, SOCKET_MS);
  }

  function awaitTraversal() {
    const release = hold("traversal");
    addEventListener("popstate", release, { once: true });
    setTimer(release, TRAVERSAL_MS);
  }

  // A new tab can start before this script is in place. The timers that it set until then can only be waited out.
  if (document.scripts.length) setTimer(hold("unseen timers"), SHORT_MS);

  watchTimer("setTimeout", false);
  watchTimer("setInterval", true);
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(globalThis, name, {
      apply(native, _, [id]) {
        forget(id);
        return native(id);
      },
    });
  }
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData", "bytes"]) {
    watchPromise(Response.prototype, name, (response) => noteBody(response.url));
  }
  watchPromise(ReadableStreamDefaultReader.prototype, "read", () => "stream");
  wrap(globalThis, "fetch", {
    apply(native, self, given) {
      const answer = Reflect.apply(native, self, given);
      unanswered++;
      return answer.finally(() => unanswered--);
    },
  });
  onUse(XMLHttpRequest.prototype, "send", (request) => {
    unanswered++;
    request.addEventListener("loadend", () => unanswered--, { once: true });
    // Until its headers arrive, a request is watched from outside the page.
    request.addEventListener("readystatechange", () => {
      if (request.readyState !== request.HEADERS_RECEIVED) return;
      request.addEventListener("loadend", hold(noteBody(request.responseURL)), { once: true });
    });
  });
  wrap(Document.prototype, "startViewTransition", {
    apply(native, self, given) {
      const transition = Reflect.apply(native, self, given);
      const release = hold("view transition");
      transition.updateCallbackDone.then(release, release);
      return transition;
    },
  });
  for (const name of ["back", "forward", "go"]) onUse(History.prototype, name, awaitTraversal);
  onUse(globalThis, "requestAnimationFrame", () => frameRequests++);
  for (const name of ["WebSocket", "EventSource"]) onUse(globalThis, name, awaitReply);
  onUse(WebSocket.prototype, "send", awaitReply);
  onUse(Worker.prototype, "postMessage", awaitReply);
  onUse(IDBFactory.prototype, "open", () => {
    unpredictable = tools.usesDatabases = true;
    setTimer(hold("database"), 100);
  });

  // A page that is being left must not hear of it, or it would write over the next branch's storage.
  // Listening for these makes the browser slower to leave, so ours is added only just before the page's own.
  const FAREWELLS = ["beforeunload", "pagehide", "unload", "visibilitychange"];
  let leaving = false;
  const hush = (event) => leaving && event.stopImmediatePropagation();
  wrap(EventTarget.prototype, "addEventListener", {
    apply(native, self, given) {
      if (FAREWELLS.includes(given[0])) native.call(window, given[0], hush, true);
      return Reflect.apply(native, self, given);
    },
  });
  tools.silence = () => {
    leaving = true;
    for (const type of FAREWELLS) window[`on${type}`] = document[`on${type}`] = null;
    for (const id of [...pending.keys(), ...lasting]) if (typeof id === "number") clearTimeout(id);
  };

  // A background task runs only once the page has nothing else queued.
  const idle = () => (postTask ? postTask(() => {}, { priority: "background" }) : sleep(0));
  // A hidden tab or frame draws nothing.
  tools.frame = () => NativePromise.race([new NativePromise(nextFrame), sleep(100)]);

  // A script that writes to a loaded document makes it say "loading" for good.
  let loaded = null;
  addEventListener("load", () => {
    loaded = document;
  });

  function unfinishedWork() {
    const work = [...pending.values()];
    if (document.readyState !== "complete" && loaded !== document) work.push(document.readyState);
    const refresh = document.querySelector("meta[http-equiv=refresh i]")?.content;
    if (Number.parseFloat(refresh) * 1000 <= SHORT_MS) work.push("refresh");
    return work;
  }

  const transitions = () =>
    document.getAnimations().filter((a) => a.playState === "running" && a.effect?.getComputedTiming().endTime <= 1000);

  function giveUp(since) {
    const recent = fired.filter(([, time]) => time >= now() - since);
    const counts = new Map();
    for (const [signature] of recent) counts.set(signature, (counts.get(signature) ?? 0) + 1);
    const work = new Set([...unfinishedWork(), ...tools.lateWork()]);
    // A quick chain of timers that still adds elements is drawing a list, not keeping time.
    const quick = recent.filter(([signature, time, delay]) => delay < 50 && time > now() - 1000 && work.has(signature));
    const growing = quick.length > 5 && elementCount() >= quick[0][3] + quick.length / 2;
    const timers = new Set([...pending].filter(([id]) => typeof id === "number").map(([, signature]) => signature));
    const clocks = [...work].filter((signature) => counts.has(signature) || !timers.has(signature));
    // A chain may rest between two of its timers just now. One that ended long ago was real work.
    const lately = new Set(recent.filter(([, time, delay]) => time > now() - delay - 250).map(([name]) => name));
    for (const [signature, count] of counts) if (count > 2 && lately.has(signature)) clocks.push(signature);
    return { unfinished: growing || work.has("loading"), clocks: clocks.filter((clock) => clock !== "loading") };
  }

  // A body comes just after its headers, at which the wait outside the page ends.
  async function bodiesRead(clocks, until) {
    const isReading = (signature) => signature.startsWith("body ") && !clocks.includes(signature);
    while ([...pending.values()].some(isReading) && now() < until) {
      await new NativePromise((resolve) => {
        onRelease = resolve;
        setTimer(resolve, until - now());
      });
    }
  }

  // An animation may ask for frames for ever, so a chain of them is followed only while it adds elements.
  // Tells whether it has stopped doing so.
  async function followFrames(until) {
    for (;;) {
      const requests = frameRequests;
      const elements = elementCount();
      await tools.frame();
      await tools.frame();
      await idle();
      if (frameRequests === requests || elementCount() <= elements) return true;
      if (now() >= until) return false;
    }
  }

  // Gives null while there is work left, or after waiting for some: the network has to be looked at again first.
  // With `yields` it does so too while a request is unanswered, which saves a snapshot that would be thrown away.
  tools.settle = async ({ wait, since, clocks, force, scripts, yields, acted, frames, maxNodes, have }) => {
    const until = now() + wait;
    const busy = () => unfinishedWork().some((signature) => !clocks.includes(signature));
    let verdict = { unfinished: false, clocks: [] };
    if (force) {
      verdict = giveUp(since);
    } else {
      await bodiesRead(clocks, until);
      await idle();
      if (yields && unanswered) return null;
      if (tools.needsFrames(scripts) || tools.scrolled) {
        tools.scrolled = false;
        const framesBegan = now();
        if (!(await followFrames(until))) return null;
        // A timer that fired meanwhile may have left work for the next frame.
        if (fired.some(([signature, time]) => time >= framesBegan && !clocks.includes(signature))) return null;
        if (yields && unanswered) return null;
      }
      if (busy() || (acted && since < SHORT_MS && transitions().length)) {
        while ((busy() || transitions().length) && now() < until) await sleep(4);
        return null;
      }
      if (tools.awaitsLatecomers({ clocks, frames })) {
        await sleep(25);
        return null;
      }
    }
    const restless = unpredictable || frameRequests > 10 || lasting.size + pending.size > 0;
    return { ...verdict, restless, missed: tools.takeMiss(), ...(await tools.snapshot(maxNodes, have)) };
  };

  tools.within = (ms, work) =>
    NativePromise.race([work, sleep(ms).then(() => NativePromise.reject(new Error(`no result in ${ms / 1000}s`)))]);

  tools.goBack = (entries) =>
    new NativePromise((resolve) => {
      addEventListener("popstate", () => resolve(null), { once: true });
      setTimer(resolve, 1000);
      traverse(-entries);
    });

  tools.answer = async (work) => {
    const value = await work();
    // Old libraries give arrays a toJSON that spells them as strings.
    const { toJSON } = Array.prototype;
    if (toJSON) delete Array.prototype.toJSON;
    try {
      return stringify(value) ?? "null";
    } finally {
      if (toJSON) Array.prototype.toJSON = toJSON;
    }
  };
})();
