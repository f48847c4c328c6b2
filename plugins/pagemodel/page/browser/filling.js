// The part of `fill` that happens inside the page: typing, picking a date, and handing over files.
(() => {
  const tools = globalThis.__pagemodel;
  const REPLACED = { problem: "it was replaced meanwhile" };
  const KEYS_TYPED = 60; // of a longer text, only the end is typed key by key
  const SET_WHOLE = ["date", "time", "datetime-local", "month", "week", "color", "range"];
  const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
  const ANY_DATE = /\d+[./-] ?\w+[./-] ?\d+|\b\d{4}\b/;
  const { announce } = tools;
  let filling = null; // the text, and the fields that it went to: a code may move on from box to box
  let pieces = []; // of the file that is being handed over
  let files = [];

  // biome-ignore lint/performance/useDomNodeTextContent: an editor's lines are elements
  const textIn = (editor) => editor.innerText;
  const heldBy = (field) => (field.isContentEditable ? textIn(field) : field.value);

  addEventListener("input", (event) => filling?.isTyping && filling.fields.add(event.composedPath()[0]), true);

  function setWhole(field, text) {
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, text);
    if (text && !field.value) return { refusal: `a ${field.type} field takes its value in ISO form` };
    if (field.validity.rangeUnderflow) return { refusal: `it takes nothing below ${field.min}` };
    if (field.validity.rangeOverflow) return { refusal: `it takes nothing above ${field.max}` };
    announce(field, "input", "change");
    return { keys: null };
  }

  function startTyping(field, text) {
    if (field.select) field.select();
    else getSelection().selectAllChildren(field);
    const characters = [...text];
    const pasted = Math.max(
      characters.length - KEYS_TYPED,
      characters.findLastIndex((c) => c < " " || c.length > 1 || c >= "\ue000") + 1,
    );
    if (pasted) document.execCommand("insertText", false, characters.slice(0, pasted).join(""));
    filling.isTyping = true;
    return { keys: characters.slice(pasted).join("") };
  }

  // Null where the date has to be typed.
  async function byCalendar(field, text, seconds) {
    const date = ISO_DATE.exec(text)?.slice(1).map(Number);
    if (!date || field.localName !== "input" || (SET_WHOLE.includes(field.type) && !field.readOnly)) return null;
    if (new Date(date[0], date[1] - 1, date[2]).getMonth() !== date[1] - 1) return null;
    const { picked, unread, problem } = await tools.pickDate(field, date, seconds);
    if (picked) return { keys: null };
    if (!unread) return { refusal: problem };
    if (!field.readOnly) return null;
    return { problem: `it is read-only, and ${problem}; open its calendar and pick the day with \`click\` steps` };
  }

  // Gives the `keys` that are left to type, a `problem` that may pass, or a `refusal` of this value.
  tools.startFilling = async (reference, text, seconds) => {
    const found = tools.element(reference);
    if (!found) return REPLACED;
    const field = found.control ?? found;
    if (!field.isContentEditable && !field.matches("input, textarea")) return { problem: "it is no text field" };
    if (["checkbox", "radio"].includes(field.type)) return { refusal: `it is a ${field.type}; use \`click\`` };
    if (field.disabled) return { problem: "it is disabled" };
    filling = { text, fields: new Set([field]), isTyping: false };
    const picked = await byCalendar(field, text, seconds);
    if (picked) return picked;
    field.focus(); // some fields are read-only until then
    if (field.readOnly) return { problem: "it is read-only. For a date picker, give a date such as 2026-03-31" };
    if (!field.getRootNode().activeElement?.contains(field)) return { problem: "it does not take the focus" };
    return SET_WHOLE.includes(field.type) ? setWhole(field, text) : startTyping(field, text);
  };

  tools.endTyping = async () => {
    const [field] = filling?.fields ?? [];
    if (!field?.isConnected) return;
    filling.isTyping = false;
    announce(field, "change");
    if (!ANY_DATE.test(filling.text) || !tools.showsCalendar(field)) return;
    // A date picker takes or drops what was typed only when it is left.
    field.blur();
    await tools.frame();
    await tools.frame();
    field.focus();
  };

  // What the field holds now. Null where the page has taken the text and gone on.
  tools.filledWith = () => {
    const { text, fields } = filling ?? {};
    filling = null;
    if (!fields || ![...fields].every((field) => field.checkVisibility())) return null;
    const held = [...fields].map(heldBy).join("");
    const [field] = fields;
    const tag = text.replace(/[\s,;]+$/, "");
    const becameTag = !held && tag && tag !== text && field.parentElement?.parentElement?.textContent.includes(tag);
    return becameTag ? null : held.toWellFormed();
  };

  tools.startUpload = (reference, count) => {
    const field = tools.element(reference);
    if (!field) return REPLACED;
    if (field.matches(":disabled")) return { problem: "it is disabled" };
    if (count > 1 && !field.multiple) return { refusal: `it takes one file, not ${count}` };
    pieces = [];
    files = [];
    return {};
  };

  tools.addPiece = (base64) => {
    pieces.push(Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
  };

  tools.endFile = (name, type) => {
    files.push(new File(pieces.splice(0), name, { type }));
  };

  tools.endUpload = (reference) => {
    const field = tools.element(reference);
    if (!field) return REPLACED;
    const transfer = new DataTransfer();
    for (const file of files.splice(0)) transfer.items.add(file);
    field.files = transfer.files;
    announce(field, "input", "change");
    return {};
  };
})();
