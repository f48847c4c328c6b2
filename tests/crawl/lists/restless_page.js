// A list that grows at each click, while all else that a page can do to its DOM happens by chance.
let seed = Number(new URLSearchParams(location.search).get("seed"));
function below(limit) {
  seed = (seed * 48271 + 11) % 2147483647;
  return seed % limit;
}
const oneOf = (things) => things[below(things.length)];
const list = document.querySelector("ul");
const yard = document.querySelector("#yard");
const away = [];
let made = 0;

const PIECES = [
  "<div>text <b>bold</b><!-- note --> more</div>",
  "<p class='off'><span>hidden</span></p>",
  "<input value='a'><input type='checkbox'><textarea>b</textarea>",
  "<select><option>a<option>b</select>",
  "<table><tr><td><span class='tiny'>1</span><td hidden><i>2</i></table>",
  "<svg viewBox='0 0 1 1'><rect x='1'/></svg>",
  "<section><span>first</span><span>last</span></section>",
];

function elements(root) {
  const inside = [...root.querySelectorAll("*")];
  return inside.flatMap((element) => [element, ...(element.shadowRoot ? elements(element.shadowRoot) : [])]);
}

// A frame may be read before the page around it has heard of a scroll, so only a click changes it.
const isClick = () => globalThis.event.type === "click";
const frameBody = () => (isClick() ? document.querySelector("iframe").contentDocument.body : yard);
const all = () => [...elements(yard), ...elements(frameBody())];
const any = (css = "*") => oneOf(all().filter((element) => element.matches(css))) ?? document.createElement("div");
const holder = () => oneOf([yard, frameBody(), ...all().filter((element) => element.matches("div, section"))]);
const inner = (element) => (below(2) && element.shadowRoot) || element;

function put(node) {
  const parent = inner(holder());
  if (node.ownerDocument !== parent.ownerDocument || (node.nodeType === 1 && node.contains(parent))) return;
  try {
    parent.insertBefore(node, parent.childNodes[below(parent.childNodes.length + 1)] ?? null);
  } catch {} // into its own shadow root
}

const CHANGES = [
  () => put(document.createRange().createContextualFragment(oneOf(PIECES))),
  () => holder().insertAdjacentHTML("beforeend", oneOf(PIECES)),
  () => holder().insertAdjacentHTML("afterbegin", oneOf(PIECES)),
  () => put(new Text(`text ${made++}`)),
  () => put(any()),
  () => away.push(any()) && away.at(-1).remove(),
  () => away.at(-1)?.append("changed while away") ?? (away.length && put(away.pop())),
  () => Object.assign(oneOf([...any().childNodes]) ?? {}, { data: `data ${made++}` }),
  () => inner(any()).normalize(),
  () => any().classList.toggle(oneOf(["off", "tiny"])),
  () => any().toggleAttribute(oneOf(["hidden", "id", "title"])),
  () => Object.assign(any().style, { display: oneOf(["contents", ""]) }),
  () => Object.assign(any("input, textarea"), { value: `typed ${made++}`, checked: Boolean(below(2)) }),
  () => Object.assign(any("select"), { selectedIndex: below(2) }),
  () => Object.assign(any("rect").x?.baseVal ?? {}, { value: made++ }),
  () => any("svg").setAttribute("viewBox", `0 0 1 ${++made}`),
  () => {
    const host = any("div, section");
    if (!host.shadowRoot) host.attachShadow({ mode: "open" }).innerHTML = `<slot></slot>${oneOf(PIECES)}`;
  },
  () => Object.assign(document.styleSheets[0], { disabled: !below(3) }),
  () => history.replaceState(null, "", `?at=${made++}`),
  () => below(4) || !isClick() || document.body.append(document.querySelector("iframe")),
];

function item() {
  const row = document.createElement("li");
  row.innerHTML = oneOf([`<a href="/item/${made}">Item ${made}</a>`, `Post ${made}`, "Thanks!", "<a href=/a>Ad</a>"]);
  made++;
  return row;
}

const LIST_CHANGES = [
  () => list.prepend(item()),
  () => oneOf(list.children).remove(),
  () => oneOf(list.children).before(oneOf(list.children)),
  () => oneOf(list.children).append(" (sold)"),
  () => oneOf(list.children).setAttribute("title", made++),
  () => Object.assign(oneOf(list.children).style, { height: `${60 + below(40)}px` }),
];

function grow() {
  list.append(item(), "\n", item(), item());
  if (!below(3)) oneOf(LIST_CHANGES)();
  for (let n = 0; n < 12; n++) if (frameBody()) oneOf(CHANGES)();
}

list.append(item(), item(), item());
