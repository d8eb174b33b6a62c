// The workbench: puts the mode that the page asks for before the view that its files need.
import { element, setText } from "../dom.js";
import { Attention } from "./attention.js";
import { row, spacer } from "./controls.js";
import { listenToKeys } from "./keyboard.js";
import { Line } from "./line.js";
import { AnnotateMode } from "./modes/annotate_mode.js";
import { PreviewMode } from "./modes/file_mode.js";
import { GalleryMode } from "./modes/gallery_mode.js";
import { GroupsMode } from "./modes/groups_mode.js";
import { ListenMode } from "./modes/listen_mode.js";
import { SingleMode } from "./modes/single_mode.js";
import { colourMaps } from "./views/colour_maps.js";
import { clamp, paletteOf } from "./views/drawing.js";
import { PhotoView } from "./views/photo_view.js";
import { Player } from "./views/player.js";
import { RowsView } from "./views/rows_view.js";
import { SoundView } from "./views/sound_view.js";

const MODES = {
  annotate: AnnotateMode,
  gallery: GalleryMode,
  groups: GroupsMode,
  listen: ListenMode,
  preview: PreviewMode,
  single: SingleMode,
};
const VIEWS = { sound: SoundView, photo: PhotoView, rows: RowsView };
const HEIGHT_PX = { least: 420, most: 1000, aside: 400 };
const GONE_MS = 300;

class Workbench {
  root = element("div", "workbench", { tabindex: -1 });
  line = new Line();
  player = new Player(this.line);
  attention = new Attention(this.root);
  preferences = { contrast: 0, bandOnly: true, speed: 1, context: 1, fft: 0, colours: "grey", loop: false };
  View = null;
  palette = paletteOf(document.body);
  #mode = null;
  #parent = null;
  #notice = "";
  #leaveTimer;
  #status = element("span", "status", { role: "status" });
  #saving = element("span", "faint saving");
  #failureText = element("span", "", { role: "alert" });
  #failure = row("failure", this.#failureText);
  #footer = row("footer", this.#status, spacer(), this.#saving);
  #pageResizing = new ResizeObserver(() => this.#fit());

  constructor() {
    const { outbox } = this.line;
    const mends = { "Try again": () => outbox.send(), "Discard unsaved checks": () => this.#discard() };
    for (const [label, mend] of Object.entries(mends)) {
      this.#failure.append(element("button", "", { type: "button" }, label));
      this.#failure.lastChild.addEventListener("click", mend);
    }
    this.line.onRefusal = (batch, reason) => queueMicrotask(() => this.#mode.refused(batch, reason));
    listenToKeys((event) => this.#takesKeys && this.#afterAct(this.#mode.keys.press(event)));
    for (const name of ["click", "pointerup", "focusout"]) this.root.addEventListener(name, () => this.#afterAct());
    const flushOutside = (event) => event.composedPath().includes(this.root) || this.line.flush();
    window.addEventListener("pointerdown", flushOutside, true);
    window.addEventListener("beforeunload", (event) => this.#parent && this.#mode.unsaved && event.preventDefault());
    window.addEventListener("resize", () => this.#fit());
    window.addEventListener("focus", () => this.#parent && this.#mode.refresh());
  }

  get #takesKeys() {
    return this.#parent !== null && (!this.#mode.isAside || this.root.matches(":hover, :focus-within"));
  }

  render({ parentElement, data, setStateValue }) {
    const { scene } = data;
    clearTimeout(this.#leaveTimer);
    const isNew = scene.id !== this.#mode?.scene.id;
    if (isNew) this.#mode?.close();
    this.line.connect(setStateValue, data);
    if (isNew) this.#setUp(scene);
    else this.#mode.update(scene);
    this.#parent = parentElement;
    if (this.root.parentNode !== parentElement) {
      parentElement.append(this.root);
      this.#pageResizing.disconnect();
      const page = parentElement.host.closest('[data-testid="stMainBlockContainer"]');
      if (page) this.#pageResizing.observe(page);
    }
    this.#fit();
    const { ink } = this.palette;
    this.palette = paletteOf(this.root);
    if (ink !== this.palette.ink && !isNew) this.#mode.redraw();
    this.#showState();
  }

  leave(parentElement) {
    if (this.#parent !== parentElement) return;
    // Streamlit also unmounts a component when something appears above it, and mounts it again at once.
    this.#leaveTimer = setTimeout(() => {
      this.#parent = null;
      this.line.disconnect();
      this.player.stop();
    }, GONE_MS);
  }

  say(notice) {
    this.#notice = notice;
    this.#showState();
  }

  prefer(change) {
    Object.assign(this.preferences, change);
    const { speed, context } = this.preferences;
    if ("speed" in change || "context" in change) this.#mode.acts.post({ act: "prefer", speed, context });
  }

  #setUp(scene) {
    Object.assign(this.preferences, scene.preferences);
    this.View = VIEWS[scene.view];
    this.#notice = "";
    this.attention.hidden();
    this.#mode = new MODES[scene.mode](this, scene);
    this.root.replaceChildren(this.#failure, this.#mode.root, this.#footer, colourMaps());
  }

  /** Takes the height that is left of the window, so that nothing needs scrolling. */
  #fit() {
    if (!this.root.isConnected) return;
    const scrolled = this.root.getRootNode().host.closest('[data-testid="stMain"]')?.scrollTop ?? 0;
    const room = window.innerHeight - (this.root.getBoundingClientRect().top + scrolled) - 8;
    const height = this.#mode.isAside ? HEIGHT_PX.aside : clamp(room, HEIGHT_PX.least, HEIGHT_PX.most);
    this.root.style.height = `${Math.floor(height)}px`;
  }

  #afterAct(result) {
    this.#showState();
    return result;
  }

  #showState() {
    const { entries, failures } = this.line.outbox;
    setText(this.#status, this.#notice || this.#mode.hint);
    this.#status.classList.toggle("notice", this.#notice !== "");
    const { unsaved, isAside } = this.#mode;
    const atRest = unsaved ? `${unsaved} not saved yet` : "All saved";
    setText(this.#saving, entries.length ? `Saving ${entries.length}…` : isAside ? "" : atRest);
    this.#failure.hidden = failures.size === 0;
    setText(this.#failureText, failures.size ? `Not saved. ${[...failures.values()].join(" ")}` : "");
  }

  #discard() {
    this.line.outbox.discardFailed();
    this.#mode.refresh();
  }
}

// One workbench outlives reruns and remounts, and with it the zoom, the selection and the sound.
const workbench = new Workbench();

export default function render(component) {
  workbench.render(component);
  return () => workbench.leave(component.parentElement);
}
