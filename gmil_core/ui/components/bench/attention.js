// Whether an answer can be about what is on screen, or was under way before that appeared.

const GLANCE_MS = 350;

export class Attention {
  #root;
  #drawnAt = Number.POSITIVE_INFINITY;
  #glanceMs = 0;
  #painted = false;
  #lastWasPointer = false;
  #showing = 0;

  constructor(root) {
    this.#root = root;
    window.addEventListener("pointerdown", () => this.#note(true), true);
    window.addEventListener("keydown", () => this.#note(false), true);
  }

  #note(isPointer) {
    this.#lastWasPointer = isPointer;
  }

  /** Nothing can be answered until `shown`. */
  hidden() {
    this.#showing += 1;
    this.#painted = false;
    this.#drawnAt = Number.POSITIVE_INFINITY;
    this.#root.dataset.ready = false;
  }

  /** Something new has been drawn. Only one who asked for it by key, and got it at once, can be expecting it. */
  shown({ atOnce }) {
    this.hidden();
    const showing = this.#showing;
    this.#drawnAt = performance.now();
    this.#glanceMs = atOnce && !this.#lastWasPointer ? 0 : GLANCE_MS;
    requestAnimationFrame(() => {
      if (showing !== this.#showing) return;
      this.#painted = true;
      setTimeout(() => {
        if (showing === this.#showing) this.#root.dataset.ready = true;
      }, GLANCE_MS);
    });
  }

  allows(event) {
    const isClick = event.type !== "keydown";
    const secondOfTwo = isClick && event.detail === 2;
    return this.#painted && !secondOfTwo && event.timeStamp - this.#drawnAt >= (isClick ? GLANCE_MS : this.#glanceMs);
  }
}
