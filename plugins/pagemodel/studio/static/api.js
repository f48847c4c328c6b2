// Calls the studio's JSON API.
export const root = document.body.dataset.root;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A tag for paths under the studio, which encodes the values in them: at`/api/models/${name}`. */
export const at = (parts, ...values) => root + String.raw({ raw: parts }, ...values.map(encodeURIComponent));

const explained = (detail) =>
  Array.isArray(detail) ? detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}`).join("\n") : detail;

// A whole number too long for JavaScript, such as an id, stays as it was written.
const parsed = (text) =>
  JSON.parse(text, (_, value, given) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(given?.source) ? given.source : value,
  );

/** A file is sent as it is, and any other body as JSON. */
function encoded(body) {
  if (body === undefined || body instanceof Blob) return { body };
  return { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}

export async function call(method, url, body) {
  const response = await fetch(url, { method, ...encoded(body) }).catch(() => {
    throw new Refusal(0, "Airflow does not answer. Check your connection, and try again.");
  });
  const answer = await response
    .text()
    .then(parsed)
    .catch(() => null);
  if (response.ok) return answer;
  if (response.status === 401) throw new Refusal(401, "Your login has expired. Log in to Airflow again.");
  throw new Refusal(response.status, explained(answer?.detail) ?? `Airflow answered with status ${response.status}.`);
}

export const get = (url) => call("GET", url);
