import { element, setText } from "./dom.js";
import { Outbox } from "./outbox.js";

const ROW_PX = 32;
const VIEW_PX = 320;
const SPARE_ROWS = 5;
const REMOUNT_MS = 1000;

class Row {
  // The scope on screen when typing began, or null if the cell holds nothing uncommitted.
  draftScope = null;

  constructor(file, readingId) {
    this.file = file;
    this.input = element("input", "label", {
      "aria-label": `Label of ${file}`,
      "aria-describedby": readingId,
      autocomplete: "off",
      spellcheck: "false",
    });
    this.reading = element("div", "reading", { role: "cell", id: readingId });
    const name = element("div", "file", { role: "rowheader", title: file }, element("bdi", "", {}, file));
    const label = element("div", "", { role: "cell" }, this.input);
    this.node = element("div", "row", { role: "row" }, name, label, this.reading);
  }

  get hasFocus() {
    return this.input.getRootNode().activeElement === this.input;
  }

  show({ text, reading, state }) {
    if (this.draftScope === null && this.input.value !== text) {
      this.input.value = text;
      if (this.hasFocus) this.input.select();
    }
    this.node.dataset.state = state;
    this.input.setAttribute("aria-invalid", state === "refused");
    this.reading.title = reading;
    setText(this.reading, reading);
  }
}

class LabelGrid {
  #outbox = new Outbox("label_grid");
  #scope = "";
  #saved = new Map();
  #unsaved = new Map();
  #listed = [];
  #drawn = new Map();
  #rowsMade = 0;
  #editing = null;
  #lastEntered = null;
  #scrollTop = 0;
  #lastKey = "";
  #leaveTimer;
  #parent = null;

  #filter = element("input", "filter", {
    type: "search",
    placeholder: "Filter by name",
    "aria-label": "Filter by name",
  });
  #count = element("span", "count");
  #body = element("div", "body", { role: "rowgroup" });
  #view = element("div", "view", { role: "table", "aria-label": "Labels" });
  #failureText = element("span", "", { role: "alert" });
  #failure = element("div", "failure", {}, this.#failureText);
  #notice = element("div", "notice", { role: "status" });
  #reason = element("div", "reason");
  #root = element("div", "grid");
  #backstage = element("div", "", { style: "position: fixed; top: 0; opacity: 0; pointer-events: none" });

  constructor() {
    const titles = ["File", "Label", "Read as"].map((title) => element("div", "", { role: "columnheader" }, title));
    const retry = element("button", "", {}, "Try again");
    const discard = element("button", "", {}, "Discard unsaved labels");
    this.#view.append(element("div", "header", { role: "row", "aria-rowindex": 1 }, ...titles), this.#body);
    this.#failure.append(retry, discard);
    this.#root.append(
      element("div", "bar", {}, this.#filter, this.#count),
      this.#view,
      this.#failure,
      this.#reason,
      this.#notice,
    );
    this.#root.style.setProperty("--row-height", `${ROW_PX}px`);
    this.#root.style.setProperty("--view-height", `${VIEW_PX}px`);

    retry.addEventListener("click", () => this.#outbox.send());
    discard.addEventListener("click", () => {
      this.#outbox.discardFailed();
      this.#showOutbox();
    });
    this.#view.addEventListener("scroll", () => {
      if (this.#view.isConnected) this.#scrollTo(this.#view.scrollTop);
    });
    this.#filter.addEventListener("input", () => {
      this.#list();
      this.#view.scrollTop = 0;
      this.#scrollTo(0);
    });
    this.#filter.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.#focusRow(0);
    });
    this.#notice.addEventListener("blur", () => this.#notice.removeAttribute("tabindex"));
    // Streamlit listens on the document for C and R.
    this.#root.addEventListener("keydown", (event) => event.stopPropagation());
    this.#backstage.attachShadow({ mode: "open" });
    window.addEventListener("keydown", (event) => this.#catchKeyDuringRemount(event), true);
    window.addEventListener("pagehide", () => this.#commitAll());
  }

  render({ parentElement, data, setStateValue }) {
    clearTimeout(this.#leaveTimer);
    this.#scope = data.scope;
    this.#saved = new Map(data.files.map((file) => [file, { text: "", reading: "", state: "saved" }]));
    for (const [file, text, reading, refused] of data.rows) {
      if (this.#saved.has(file)) this.#saved.set(file, { text, reading, state: refused ? "refused" : "saved" });
    }
    this.#outbox.connect(setStateValue, data.receipt);
    this.#list();
    this.#parent = parentElement;
    if (this.#root.parentNode !== parentElement) this.#moveInto(parentElement);
    this.#backstage.remove();
    this.#showOutbox();
  }

  leave(parentElement) {
    if (this.#parent !== parentElement) return;
    this.#outbox.disconnect();
    // Streamlit also unmounts a component when something appears above it, and mounts it again at once.
    this.#leaveTimer = setTimeout(() => {
      this.#commitAll();
      this.#editing = null;
      this.#backstage.remove();
    }, REMOUNT_MS);
  }

  /** Between an unmount and the next mount a key would go nowhere, so typing carries on out of sight. */
  #catchKeyDuringRemount(event) {
    if (!this.#editing || this.#root.isConnected || event.target !== document.body) return;
    event.stopPropagation();
    this.#backstage.shadowRoot.replaceChildren(this.#parent.querySelector("style").cloneNode(true));
    document.body.append(this.#backstage);
    this.#moveInto(this.#backstage.shadowRoot);
    this.#onKey(event, this.#editing);
  }

  #moveInto(parentElement) {
    const input = this.#editing?.input;
    const selection = [input?.selectionStart, input?.selectionEnd];
    parentElement.append(this.#root);
    this.#view.scrollTop = this.#scrollTop;
    if (input && document.activeElement === document.body) {
      input.focus({ preventScroll: true });
      input.setSelectionRange(...selection);
    }
  }

  #list() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const total = this.#saved.size;
    this.#listed = [...this.#saved.keys()].filter((file) => file.toLowerCase().includes(wanted));
    this.#body.style.height = `${this.#listed.length * ROW_PX}px`;
    this.#view.setAttribute("aria-rowcount", this.#listed.length + 1);
    const part = wanted ? `${this.#listed.length.toLocaleString("en")} of ` : "";
    setText(this.#count, `${part}${total.toLocaleString("en")} ${total === 1 ? "file" : "files"}`);
  }

  #showOutbox() {
    const failures = this.#outbox.failures;
    const status = failures.has(this.#scope)
      ? { reading: "not saved", state: "failed" }
      : { reading: "saving…", state: "saving" };
    const typed = this.#outbox.pending(this.#scope).flatMap(Object.entries);
    this.#unsaved = new Map(typed.map(([file, text]) => [file, { text, ...status }]));
    const messages = [...failures].map(([scope, message]) =>
      scope === this.#scope
        ? `Not saved. ${message}`
        : `Labels typed for another species or project are not saved. ${message}`,
    );
    this.#failure.hidden = messages.length === 0;
    setText(this.#failureText, messages.join(" "));
    this.#draw();
  }

  #scrollTo(top) {
    this.#scrollTop = top;
    this.#draw();
  }

  /** The places in the list of the rows in view, and of the one being edited wherever it is. */
  #placesToDraw() {
    const top = Math.floor(this.#view.scrollTop / ROW_PX);
    const end = Math.min(top + VIEW_PX / ROW_PX + SPARE_ROWS, this.#listed.length);
    const places = new Set();
    for (let place = Math.max(top - SPARE_ROWS, 0); place < end; place++) places.add(place);
    const edited = this.#editing ? this.#listed.indexOf(this.#editing.file) : -1;
    if (edited >= 0) places.add(edited);
    return [...places].sort((a, b) => a - b);
  }

  #draw() {
    const places = this.#placesToDraw();
    const files = new Set(places.map((place) => this.#listed[place]));
    const gone = [...this.#drawn.values()].filter((row) => !files.has(row.file));
    for (const row of gone) {
      this.#drawn.delete(row.file);
      row.node.remove();
    }
    let previous = null;
    for (const place of places) {
      const file = this.#listed[place];
      const row = this.#drawn.get(file) ?? this.#makeRow(file);
      const next = previous ? previous.nextSibling : this.#body.firstChild;
      // Moving a node takes its focus away.
      if (row.node !== next && !row.hasFocus) this.#body.insertBefore(row.node, next);
      row.node.style.top = `${place * ROW_PX}px`;
      row.node.setAttribute("aria-rowindex", place + 2);
      row.show(this.#unsaved.get(file) ?? this.#saved.get(file));
      previous = row.node;
    }
    for (const row of gone) this.#commit(row);
    this.#showReason();
  }

  /** A reason is often longer than its cell, so that of the row last entered is repeated below the table. */
  #showReason() {
    const file = this.#lastEntered;
    const shown = this.#unsaved.get(file) ?? this.#saved.get(file);
    setText(this.#reason, shown?.state === "refused" ? `${file}: ${shown.reading}` : "");
  }

  #makeRow(file) {
    this.#rowsMade += 1;
    const row = new Row(file, `reading-${this.#rowsMade}`);
    row.input.addEventListener("focus", () => {
      this.#editing = row;
      this.#lastEntered = file;
      this.#showReason();
      row.input.select();
    });
    row.input.addEventListener("input", () => {
      row.draftScope ??= this.#scope;
    });
    // Only a moment later can a blur that the person caused be told from one caused by a remount.
    row.input.addEventListener("blur", () => queueMicrotask(() => this.#onBlur(row)));
    row.input.addEventListener("keydown", (event) => this.#onKey(event, row));
    row.input.addEventListener("paste", (event) => this.#onPaste(event, row));
    this.#drawn.set(file, row);
    return row;
  }

  #onBlur(row) {
    if (!row.input.isConnected || (row.hasFocus && document.hasFocus())) return;
    if (this.#editing === row && !row.hasFocus) this.#editing = null;
    this.#commit(row);
  }

  #onKey(event, row) {
    if (event.isComposing || event.key === "Shift") return;
    const leavesTable = event.key === "Tab" && this.#lastKey === "Escape";
    const forward = event.shiftKey ? -1 : 1;
    const step = { Enter: forward, Tab: forward, ArrowDown: 1, ArrowUp: -1 }[event.key];
    this.#lastKey = event.key;
    if (event.key === "Escape") {
      row.draftScope = null;
      this.#draw();
      row.input.select();
    } else if (leavesTable) {
      // The browser moves on from here, which spares a keyboard user thousands of rows.
      this.#notice.tabIndex = 0;
      (event.shiftKey ? this.#filter : this.#notice).focus();
    } else if (step) {
      this.#commit(row);
      row.input.select();
      const moved = this.#focusRow(this.#listed.indexOf(row.file) + step);
      if (moved || event.key !== "Tab") event.preventDefault();
    }
  }

  #onPaste(event, row) {
    const pasted = event.clipboardData.getData("text/plain");
    const lines = pasted.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/);
    if (lines.some((line) => line.trim().includes("\t"))) {
      event.preventDefault();
      setText(this.#notice, "Nothing was pasted. Copy only the column of labels.");
    } else if (lines.length > 1) {
      event.preventDefault();
      const first = this.#listed.indexOf(row.file);
      const files = this.#listed.slice(first, first + lines.length);
      row.draftScope = null;
      this.#post(this.#scope, Object.fromEntries(files.map((file, line) => [file, lines[line].trim()])));
      if (files.length < lines.length) {
        setText(this.#notice, `Pasted ${files.length} of ${lines.length} lines: the list of files ends there.`);
      }
    }
  }

  #focusRow(place) {
    if (place < 0 || place >= this.#listed.length) return false;
    // The header covers the first row's worth of the view.
    const least = (place + 2) * ROW_PX - this.#view.clientHeight;
    this.#view.scrollTop = Math.min(Math.max(this.#view.scrollTop, least), place * ROW_PX);
    // Drawn now and not on the scroll event, which may come after the next key.
    this.#scrollTo(this.#view.scrollTop);
    this.#drawn.get(this.#listed[place]).input.focus();
    return true;
  }

  #commit(row) {
    const scope = row.draftScope;
    if (scope === null) return;
    row.draftScope = null;
    this.#post(scope, { [row.file]: row.input.value.trim() });
  }

  #commitAll() {
    for (const row of [...this.#drawn.values()]) this.#commit(row);
  }

  #post(scope, labels) {
    this.#outbox.post(scope, labels);
    setText(this.#notice, "");
    this.#showOutbox();
  }
}

// One grid outlives reruns and remounts, and with it the focus, the scroll position and half-typed text.
const grid = new LabelGrid();

export default function render(component) {
  grid.render(component);
  return () => grid.leave(component.parentElement);
}
