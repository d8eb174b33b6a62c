// One way of working: its keys, its acts, and what its view tells it.
import { element } from "../../dom.js";
import { Acts } from "../acts.js";
import { Keys } from "../controls.js";

/** While the server is still learning from the checks. */
export const ASK_AGAIN_MS = 700;

export class Mode {
  keys = new Keys();
  root = element("div", "mode");
  isOpen = true;
  hint = "";
  /** How many answers are on screen and have not been sent. */
  get unsaved() {
    return 0;
  }

  constructor(bench, scene) {
    this.bench = bench;
    this.scene = scene;
    this.isAside = scene.isAside;
    this.acts = new Acts(bench.line.outbox, scene.scope, scene.history ?? scene.mode);
  }

  /** Whether this key or click can be an answer to what is shown. If not, says so. */
  saw(event) {
    if (this.view?.problem) {
      this.bench.say("What cannot be shown cannot be answered. Go on to the next.");
      return false;
    }
    if (this.view?.file && this.view.isSharp === false) {
      this.bench.say("The picture is still on its way.");
      return false;
    }
    const allowed = this.bench.attention.allows(event);
    this.bench.say(allowed ? "" : "That came before the picture could be seen, so it was not counted.");
    return allowed;
  }

  /** Undo and Redo. Call `showHistory` whenever an act has been given or taken back. */
  historyButtons(undo, redo) {
    const buttons = [
      this.keys.button("Undo", "z", undo),
      this.keys.button("↷", "Redo", redo, { title: "Redo", showsKey: false }),
    ];
    this.showHistory = () => {
      buttons[0].disabled = !this.acts.canUndo;
      buttons[1].disabled = !this.acts.canRedo;
    };
    return element("span", "pair history", {}, ...buttons);
  }

  findButton(example) {
    const find = () => {
      const [file, place] = example();
      if (place) this.bench.line.command({ name: "find", file: file.name, place });
      else this.bench.say("First select an example.");
    };
    return this.keys.button("Find more like this", "f", find);
  }

  /** The server has answered, or the page has been drawn again. */
  update(scene) {
    this.scene = scene;
  }

  /** Things may have changed elsewhere. */
  refresh() {}

  selected() {}

  placed() {}

  viewed() {}

  drawn() {}

  close() {
    this.isOpen = false;
    this.acts.store();
  }
}
