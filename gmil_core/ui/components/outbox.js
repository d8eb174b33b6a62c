// The browser's half of a numbered outbox (see outbox.py). Entries stay in the tab's storage until acknowledged.

const FIRST_RETRY_MS = 2000;
const SLOWEST_RETRY_MS = 60000;
const LONGEST_HOLD_MS = 3000;
const PAGE_LINK = 'a[data-testid="stSidebarNavLink"], a[data-testid="stPageLink-NavLink"]';

// Not crypto.randomUUID, which a page served over plain HTTP to another machine lacks.
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Outbox {
  #storageKey;
  #entries;
  #failures = new Map();
  // Never stored: a duplicated tab copies the storage, and the two would then give out the same numbers.
  #senders = new Map();
  #setStateValue = null;
  #retryTimer;
  #holdTimer;
  #heldLink = null;

  /** Make one for each component, outside its render function, which runs again at every rerun. */
  constructor(name) {
    this.#storageKey = `gmil/outbox/${name}`;
    this.#entries = this.#load();
    // The storage goes with the tab, so the browser asks first.
    window.addEventListener("beforeunload", (event) => this.#entries.length > 0 && event.preventDefault());
  }

  /** Call at every render, with the receipt from the component's data. */
  connect(setStateValue, receipt) {
    const wasConnected = this.#setStateValue !== null;
    this.#setStateValue = setStateValue;
    this.#failures = new Map(Object.entries(receipt.failures));
    this.#keep(this.#entries.filter((entry) => entry.number > (receipt.saved[entry.sender] ?? 0)));
    window.addEventListener("click", this.#holdPageSwitch, true);
    if (this.#entries.length === 0) {
      clearTimeout(this.#retryTimer);
      this.#followHeldLink();
    } else if (!wasConnected) {
      this.send();
    }
  }

  /** Call when the component leaves the page. What is posted afterwards waits for the next mount. */
  disconnect() {
    this.#setStateValue = null;
    clearTimeout(this.#retryTimer);
    window.removeEventListener("click", this.#holdPageSwitch, true);
  }

  post(scope, body) {
    const sender = this.#senders.get(scope) ?? { id: randomId(), posted: 0 };
    this.#senders.set(scope, sender);
    sender.posted += 1;
    this.#keep([...this.#entries, { sender: sender.id, number: sender.posted, scope, body }]);
    this.send();
  }

  get entries() {
    return this.#entries;
  }

  /** The bodies that are not yet acknowledged, oldest first. */
  pending(scope) {
    return this.#entries.filter((entry) => entry.scope === scope).map((entry) => entry.body);
  }

  /** Why entries could not be saved, by scope. */
  get failures() {
    return new Map([...this.#failures].filter(([scope]) => this.pending(scope).length > 0));
  }

  /** The way out for entries that can never be saved, such as those of a deleted project. */
  discardFailed() {
    this.#keep(this.#entries.filter((entry) => !this.#failures.has(entry.scope)));
    this.send();
  }

  send(retryMs = FIRST_RETRY_MS) {
    clearTimeout(this.#retryTimer);
    if (!this.#setStateValue) return;
    // Streamlit calls back only when the value has changed.
    this.#setStateValue("outbox", { entries: this.#entries, attempt: randomId() });
    if (this.#entries.length === 0) return;
    // Each attempt restarts the page's script, so a slow page must be given longer each time.
    this.#retryTimer = setTimeout(() => this.send(Math.min(2 * retryMs, SLOWEST_RETRY_MS)), retryMs);
  }

  #load() {
    try {
      return JSON.parse(sessionStorage.getItem(this.#storageKey)) ?? [];
    } catch {
      return [];
    }
  }

  #keep(entries) {
    this.#entries = entries;
    try {
      sessionStorage.setItem(this.#storageKey, JSON.stringify(entries));
    } catch {
      // Storage is full or forbidden. The entries are still sent, but would not outlive a reload.
    }
  }

  // A page switch drops the component's state, and the next page would work without these entries.
  #holdPageSwitch = (event) => {
    const link = event.target.closest?.(PAGE_LINK);
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    const isUnderWay = this.#entries.some((entry) => !this.#failures.has(entry.scope));
    if (!link || !event.isTrusted || opensElsewhere || !isUnderWay) return;
    event.preventDefault();
    event.stopPropagation();
    this.#heldLink = link.href;
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(() => this.#followHeldLink(), LONGEST_HOLD_MS);
  };

  #followHeldLink() {
    const address = this.#heldLink;
    if (address === null) return;
    this.#heldLink = null;
    // Looked up anew, as the rerun may have replaced the link that was clicked.
    [...document.querySelectorAll(PAGE_LINK)].find((link) => link.href === address)?.click();
  }
}
