// The socket to the editor's browser. A new socket is a new browser, which a replay brings to the same page.
import { root } from "../api.js";

const SERVERS_OWN = 4000; // close codes from here on come with a reason for the user
const RETRY_MS = [300, 1000, 3000];

export class Link extends EventTarget {
  #socket = null;
  #failures = 0;
  isReady = false;

  constructor(query) {
    super();
    this.query = query;
  }

  on(type, listener) {
    this.addEventListener(type, (event) => listener(event.detail));
  }

  #announce(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  connect() {
    if (this.#socket) return;
    const url = new URL(`${root}/api/editor`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams(Object.entries(this.query()).filter(([, value]) => value));
    this.#socket = new WebSocket(url);
    this.#socket.onmessage = ({ data }) => {
      if (data instanceof Blob) return this.#announce("picture", data);
      const message = JSON.parse(data);
      if (message.type === "ready") this.isReady = true;
      if (message.type === "state") this.#failures = 0;
      this.#announce(message.type, message);
    };
    this.#socket.onclose = ({ code, reason }) => {
      [this.#socket, this.isReady] = [null, false];
      const wait = code < SERVERS_OWN ? RETRY_MS[this.#failures++] : undefined;
      if (wait) setTimeout(() => this.connect(), wait);
      else this.#announce("closed", reason || "Airflow does not answer, or your login has expired.");
    };
  }

  send(message) {
    if (this.isReady) this.#socket.send(JSON.stringify(message));
  }
}
