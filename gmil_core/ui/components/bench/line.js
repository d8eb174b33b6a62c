// The line to the server (see workbench.py): acts go through the outbox, and pictures and sound come back as parcels.
// One message is under way at a time, and carries all that is waiting. Acts are saved before its wants are served.
import { Outbox, randomId } from "../outbox.js";

const FIRST_PATIENCE_MS = 5000;
const MOST_WANTS = 48;
const KEPT_BYTES = 250e6;

export class Line {
  outbox = new Outbox("workbench");
  onRefusal = () => {};
  #setStateValue = null;
  #scene = null;
  #wants = new Map();
  #kept = new Map();
  #keptBytes = 0;
  #asked = 0;
  #underWay = null;
  #hasNews = false;
  #address = null;
  #command = null;
  #refusalsShown = new Set();
  #sendTimer;
  #retryTimer;

  connect(setStateValue, { scene, reply, receipt }) {
    if (scene.id !== this.#scene) this.#start(scene.id);
    if (reply.to === this.#underWay || !this.#setStateValue) this.#underWay = null;
    this.#setStateValue = setStateValue;
    for (const [id, parcel] of reply.parcels) {
      this.#wants.get(id)?.resolve(parcel);
      this.#wants.delete(id);
    }
    this.outbox.connect(() => this.#soon(), receipt);
    for (const [batch, reason] of Object.entries(reply.refusals)) {
      if (!this.#refusalsShown.has(batch)) this.onRefusal(batch, reason);
      this.#refusalsShown.add(batch);
    }
    if (this.#wants.size > 0 || this.#hasNews) this.#soon();
  }

  disconnect() {
    this.#setStateValue = null;
    this.outbox.disconnect();
    clearTimeout(this.#retryTimer);
  }

  /** Resolves with the server's parcel, which may be a `problem`, or with null once it is no longer `needed`. */
  ask(request, { needed = () => true, later = false } = {}) {
    return new Promise((resolve) => {
      this.#asked += 1;
      this.#wants.set(this.#asked, { request, resolve, needed, later });
      this.#soon();
    });
  }

  /** As `ask`, for what never changes. `decode` gives an object with its size in `bytes`. */
  get(request, decode, { needed = () => true, later = false } = {}) {
    const key = JSON.stringify(request);
    const entry = this.#kept.get(key) ?? { value: null, needs: [] };
    this.#kept.delete(key);
    this.#kept.set(key, entry);
    if (entry.value) return entry.promise;
    entry.needs = [...entry.needs.filter((need) => need()), needed];
    if (!entry.promise) {
      const asked = this.ask(request, { needed: () => entry.needs.some((need) => need()), later });
      entry.id = this.#asked;
      entry.promise = asked.then(async (parcel) => {
        if (parcel === null) this.#kept.delete(key);
        else this.#keep(entry, parcel.problem ? parcel : await decode(parcel));
        return entry.value;
      });
    }
    if (!later && this.#wants.has(entry.id)) this.#wants.get(entry.id).later = false;
    return entry.promise;
  }

  /** What `get` has already brought. */
  peek(request) {
    return this.#kept.get(JSON.stringify(request))?.value ?? null;
  }

  /** Where the person is, for the page's address. */
  tell(address) {
    if (JSON.stringify(address) === JSON.stringify(this.#address)) return;
    this.#address = address;
    this.#soon();
  }

  /** Something for the page to do, once. */
  command(command) {
    this.#command = command;
    this.#soon();
  }

  /** Sends unsaved acts without waiting their turn, as the page may be about to change. */
  flush() {
    if (this.#hasNews && this.outbox.entries.length > 0) this.#send(FIRST_PATIENCE_MS);
  }

  #start(scene) {
    this.#scene = scene;
    this.#wants.clear();
    this.#kept.clear();
    this.#keptBytes = 0;
    this.#underWay = null;
    this.#address = null;
  }

  #keep(entry, value) {
    entry.value = value;
    this.#keptBytes += value.bytes ?? 0;
    for (const [key, old] of this.#kept) {
      if (this.#keptBytes <= KEPT_BYTES) break;
      if (!old.value) continue;
      this.#keptBytes -= old.value.bytes ?? 0;
      this.#kept.delete(key);
    }
  }

  // Not at once: the next item is painted first, and what one key asks for travels together.
  #soon() {
    this.#hasNews = true;
    this.#sendTimer ??= setTimeout(() => {
      this.#sendTimer = undefined;
      if (this.#underWay === null) this.#send(FIRST_PATIENCE_MS);
    }, 20);
  }

  #send(patienceMs) {
    clearTimeout(this.#retryTimer);
    if (!this.#setStateValue) return;
    for (const [id, want] of this.#wants) {
      if (want.needed()) continue;
      want.resolve(null);
      this.#wants.delete(id);
    }
    const wants = [...this.#wants].sort(([, a], [, b]) => a.later - b.later).slice(0, MOST_WANTS);
    const attempt = randomId();
    this.#underWay = attempt;
    this.#hasNews = false;
    this.#setStateValue("outbox", {
      attempt,
      entries: this.outbox.entries,
      scene: this.#scene,
      wants: wants.map(([id, want]) => [id, want.request]),
      address: this.#address,
      command: this.#command,
    });
    this.#command = null;
    this.#retryTimer = setTimeout(() => this.#underWay === attempt && this.#send(2 * patienceMs), patienceMs);
  }
}

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at += 1) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export async function decodePicture({ jpeg, ...rest }) {
  const image = await createImageBitmap(new Blob([bytesOf(jpeg)], { type: "image/jpeg" }));
  return { ...rest, image, bytes: 4 * image.width * image.height };
}
