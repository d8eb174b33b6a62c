// Groups of like sounds, one to a page. Naming one says yes to its clips.

import { element } from "../../dom.js";
import { UNANSWERED, YES } from "../acts.js";
import { GalleryMode } from "./gallery_mode.js";

export class GroupsMode extends GalleryMode {
  hint = "Tick the clips of one species, or tick none if they all are. Then type its name and press Enter.";

  get waitingWords() {
    return this.isFinished ? "That was the last group." : "Loading…";
  }

  saveControls() {
    const known = element("datalist", "", { id: "known" }, ...this.scene.names.map((name) => new Option(name)));
    const box = element("input", "text", { "aria-label": "Species", placeholder: "Species' name", list: "known" });
    const name = (event) => {
      const species = box.value.trim().replace(/\s+/g, " ");
      if (!species) return box.focus();
      if (!this.saw(event)) return;
      const ticked = this.cells.filter((cell) => cell.answer === YES);
      const chosen = ticked.length ? ticked : this.cells.filter((cell) => cell.answer === UNANSWERED);
      for (const { item } of chosen) item.segments = [{ ...item.segments[0], species, answer: UNANSWERED }];
      this.give(chosen.map(({ item, note }) => [item, YES, note]));
      if (![...known.options].some((each) => each.value === species)) known.append(new Option(species));
      box.value = "";
      box.blur();
      this.turnTo();
      this.bench.say(`Saved ${chosen.length} as ${species}.`);
    };
    box.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.key === "Enter") name(event);
      if (event.key === "Escape") box.blur();
    });
    const back = () => {
      const title = this.items[Math.min(this.position, this.items.length) - 1]?.page;
      if (title) this.turnTo(this.items.findIndex((item) => item.page === title));
    };
    // In a span, as what is listed here is disabled after the last group.
    const previous = element("span", "", {}, this.keys.button("Previous group", "p", back), known);
    return [
      box,
      this.keys.button("Name them", "Enter", name, { look: "primary" }),
      previous,
      this.keys.button("Next group", "x", () => this.turnTo()),
    ];
  }
}
