// Which key presses are the workbench's: all, whichever control was used last, unless they are being typed as text.

const OWN_KEYS_OF_CONTROLS = [" ", "Enter", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const NOT_TEXT = ["checkbox", "radio", "range", "button", "file"];

/** Z undoes, with or without Ctrl. Shift+Z and Ctrl+Y redo. */
export function historyKey({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (altKey) return null;
  if (key.toLowerCase() === "z") return shiftKey ? "Redo" : "z";
  return key.toLowerCase() === "y" && (ctrlKey || metaKey) ? "Redo" : null;
}

function isTextBox(node) {
  // A drop-down list keeps the focus after a choice, but takes text only while it is open.
  if (node.getAttribute?.("role") === "combobox") return node.getAttribute("aria-expanded") === "true";
  return (
    node.isContentEditable || node.tagName === "TEXTAREA" || (node.tagName === "INPUT" && !NOT_TEXT.includes(node.type))
  );
}

/** `press(event)` returns whether it knew the key. */
export function listenToKeys(press) {
  // Whoever moves by Tab needs the keys that work the control that they have reached.
  let movesByTab = false;
  let taken = null;
  const onPointer = () => {
    movesByTab = false;
  };
  const onKeyDown = (event) => {
    const [target] = event.composedPath();
    movesByTab ||= event.key === "Tab";
    const isForControl = movesByTab && target !== document.body && OWN_KEYS_OF_CONTROLS.includes(event.key);
    // AltGr, which some keyboards need for brackets, may arrive as Ctrl and Alt together.
    const isShortcut =
      !historyKey(event) &&
      (event.metaKey || (event.ctrlKey !== event.altKey && /^[a-z\d+=-]|^Arrow/i.test(event.key)));
    if (isShortcut || isTextBox(target) || target.closest?.('[role="listbox"], [role="grid"]')) return;
    if (isForControl && !event.repeat) return;
    if (!isForControl && !press(event)) return;
    if (event.key === "Escape") return; // it closes the page's menus too
    taken = event.key;
    event.preventDefault();
    event.stopPropagation();
  };
  // A focused button is pressed when Space comes up.
  const onKeyUp = (event) => {
    if (event.key !== taken) return;
    taken = null;
    event.preventDefault();
  };
  window.addEventListener("pointerdown", onPointer, true);
  window.addEventListener("keydown", onKeyDown, true);
  window.addEventListener("keyup", onKeyUp, true);
}
