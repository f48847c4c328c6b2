// Spells a draft's data as the YAML that a person reads and edits in a form.

const WIDEST_LINE = 70;
const PLAIN = /^(?!null$)[\w.][\w./-]*( [\w./-]+)*$/i;
const FITS_A_BLOCK = /^\S[^\p{Cc}\p{Zl}\p{Zp}]*(\n[^\p{Cc}\p{Zl}\p{Zp}]*)+$/u;

/** A value that the server has spelled already, such as a number in a request's body. */
const isSpelled = (value) => value?.constructor === Object && "$yaml" in value;
export const isMapping = (value) => value?.constructor === Object && !isSpelled(value);

export function onOneLine(value) {
  if (isSpelled(value)) return value.$yaml;
  if (Array.isArray(value)) return `[${value.map(onOneLine).join(", ")}]`;
  if (!isMapping(value)) return typeof value === "string" && PLAIN.test(value) ? value : JSON.stringify(value);
  const entries = Object.entries(value).map(([key, inner]) => `${onOneLine(key)}: ${onOneLine(inner)}`);
  return `{${entries.join(", ")}}`;
}

const fitsALine = (line) => line.length <= WIDEST_LINE && !line.includes("\\n");

/** What follows a key's colon or an entry's dash, at this indentation. */
function below(value, indent) {
  const line = onOneLine(value);
  if (fitsALine(line)) return ` ${line}`;
  if (Array.isArray(value)) return value.map((inner) => `\n${indent}-${below(inner, `${indent}  `)}`).join("");
  if (isMapping(value))
    return Object.entries(value)
      .map(([key, inner]) => `\n${indent}${onOneLine(key)}:${below(inner, `${indent}  `)}`)
      .join("");
  if (typeof value !== "string" || !FITS_A_BLOCK.test(value) || /\n\s*\n$|\n +$/.test(value)) return ` ${line}`;
  const lines = value.replace(/\n$/, "").split("\n");
  return `${value.endsWith("\n") ? " |" : " |-"}${lines.map((text) => `\n${indent}${text}`).join("")}`;
}

export function asYaml(value) {
  const text = below(value, "");
  return text.startsWith("\n") ? `${text.slice(1)}\n` : text.slice(1);
}
