// Streamlit shows a chip for each file of an upload, and no total. This counts the chips for the bar in frame.py.

const EVERY_MS = 200;

function count() {
  for (const list of document.querySelectorAll('[data-testid="stFileChips"]')) {
    const [all, waiting] = ["stFileChip", "stFileChipIconSpinner"].map(
      (name) => list.querySelectorAll(`[data-testid="${name}"]`).length,
    );
    list.dataset.progress = `Uploaded ${all - waiting} of ${all}`;
    list.style.setProperty("--done", `${(100 * (all - waiting)) / Math.max(all, 1)}%`);
  }
}

export default function render() {
  const timer = setInterval(count, EVERY_MS);
  return () => clearInterval(timer);
}
