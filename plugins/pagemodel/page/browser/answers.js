// Notes the shape of each answer that the page reads, so that a list's end can be told from an error.
(() => {
  const tools = globalThis.__pagemodel;
  const REMEMBERED = 20;
  const DEEPEST = 4;
  const MOST_KEYS = 61;
  const LONGEST_MARKUP = 200_000;
  const parse = JSON.parse;
  const bodies = new Map(); // by URL, the latest last

  // Each list becomes its length.
  function pruned(value, depth) {
    if (Array.isArray(value)) return [value.length];
    if (typeof value === "string") return value.slice(0, 20).toWellFormed();
    if (value === null || typeof value !== "object") return value;
    const entries = depth < DEEPEST ? Object.entries(value).slice(0, MOST_KEYS) : [];
    return Object.fromEntries(entries.map(([key, inner]) => [key.toWellFormed(), pruned(inner, depth + 1)]));
  }

  function formOf(markup) {
    if (/<(!doctype|html|body)\b/i.test(markup)) return "PAGE";
    const text = markup.replace(/<[^<>]*>/g, "").trim();
    // WordPress answers 0 where it has nothing to say.
    return ["", "0"].includes(text) && !/<(img|a|input)\b/i.test(markup) ? "BLANK" : "FRAGMENT";
  }

  function describeMarkup(markup) {
    const tags = markup.matchAll(/<([a-z][\w-]*)(?:[^<>]*?\sclass=["']?([a-z_-]+))?/gi);
    const kinds = new Set(Array.from(tags, ([, tag, name]) => `${tag.toLowerCase()}.${name ?? ""}`));
    for (const tag of ["html.", "head.", "body."]) kinds.delete(tag);
    return { form: formOf(markup), kinds: [...kinds].slice(0, 60), login: /type=["']?password/i.test(markup) };
  }

  const describeJson = (value) => ({ json: pruned(value, 0) });
  const notJson = () => ({ form: "NOT_JSON", kinds: [], login: false });

  function describeText(text) {
    if (!/^\s*[[{]/.test(text)) return describeMarkup(text.slice(0, LONGEST_MARKUP));
    try {
      return describeJson(parse(text));
    } catch {
      return notJson();
    }
  }

  function note(url, body) {
    bodies.delete(url);
    bodies.set(url, body);
    if (bodies.size > REMEMBERED) bodies.delete(bodies.keys().next().value);
  }

  function watchReading(name, describe) {
    Response.prototype[name] = new Proxy(Response.prototype[name], {
      apply(native, response, given) {
        const reading = Reflect.apply(native, response, given);
        reading.then(
          (value) => note(response.url, describe(value)),
          (error) => error?.name === "SyntaxError" && note(response.url, notJson()),
        );
        return reading;
      },
    });
  }

  watchReading("json", describeJson);
  watchReading("text", describeText);

  function noteLoaded({ target: request }) {
    const { response, responseType, responseURL } = request;
    if (responseType === "json") note(responseURL, response === null ? notJson() : describeJson(response));
    else if (typeof response === "string") note(responseURL, describeText(response));
  }

  XMLHttpRequest.prototype.send = new Proxy(XMLHttpRequest.prototype.send, {
    apply(native, request, given) {
      request.addEventListener("load", noteLoaded);
      return Reflect.apply(native, request, given);
    },
  });

  tools.alsoReport("bodies", () => [...bodies]);
})();
