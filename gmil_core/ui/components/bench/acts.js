// What a person says, and taking it back. Each tab keeps its own history, which outlives a reload.
import { randomId } from "../outbox.js";

export const YES = 1;
export const NO = 0;
export const UNSURE = 2;
export const UNANSWERED = -1;
export const ANSWER_WORDS = { [YES]: "yes", [NO]: "no", [UNSURE]: "unsure" };
const UNDO_DEPTH = 200;
const STORE_AFTER_MS = 1000;

/** The identity of what was shown, with the answer that was shown on each segment. */
export function verdictOn(file, segments, answer, note) {
  const identity = ({ number, box, isStretch, isDrawn, isBlind, species, answer: was }) => {
    return { number, box, isStretch, isDrawn, isBlind, species, was };
  };
  const shown = segments.map(identity);
  return { file: file.name, content: file.content, segments: shown, answer, note };
}

export function earlierAnswer(segments) {
  const answered = segments.filter((each) => each.answer !== UNANSWERED);
  if (answered.length === 0) return "";
  const words = [...new Set(answered.map((each) => ANSWER_WORDS[each.answer]))].join(" and ");
  const part = answered.length < segments.length ? ` to ${answered.length} of these` : "";
  return `${answered[0].who || "You"} said ${words}${part}`;
}

export class Acts {
  #outbox;
  #scope;
  #storageKey;
  #history;
  #undone = [];
  #storeTimer;

  constructor(outbox, scope, mode) {
    this.#outbox = outbox;
    this.#scope = scope;
    this.#storageKey = `gmil/history/${mode}/${scope}`;
    try {
      this.#history = JSON.parse(sessionStorage.getItem(this.#storageKey)) ?? [];
    } catch {
      this.#history = [];
    }
  }

  get pending() {
    return this.#outbox.pending(this.#scope);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  post(act) {
    this.#outbox.post(this.#scope, act);
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** `about` comes back from `undo`, `redo` and `forget`. */
  give(act, about, opposite = null) {
    this.#undone = [];
    this.#do({ act, about, opposite });
  }

  undo() {
    const last = this.#history.at(-1);
    this.post(last.opposite ? { ...last.opposite, batch: randomId() } : { act: "undo", of: last.batch });
    this.#undone.push(last);
    return this.forget(last.batch);
  }

  redo() {
    const last = this.#undone.pop();
    this.#do(last);
    return last;
  }

  #do({ act, about, opposite }) {
    const batch = randomId();
    this.post({ ...act, batch });
    this.#keep([...this.#history, { batch, act, about, opposite }].slice(-UNDO_DEPTH));
  }

  forget(batch) {
    const found = this.#history.find((each) => each.batch === batch);
    this.#keep(this.#history.filter((each) => each !== found));
    return found?.about;
  }

  #keep(history) {
    this.#history = history;
    // Not between a key and its picture: a long history takes a while to write.
    clearTimeout(this.#storeTimer);
    this.#storeTimer = setTimeout(this.store, STORE_AFTER_MS);
    window.addEventListener("pagehide", this.store);
  }

  store = () => {
    clearTimeout(this.#storeTimer);
    window.removeEventListener("pagehide", this.store);
    try {
      sessionStorage.setItem(this.#storageKey, JSON.stringify(this.#history));
    } catch {
      // Storage is full or forbidden. Undo then lasts until a reload.
    }
  };
}
