// Keeps a full page's unsaved work in the browser's storage, as its link and its steps of Undo.
// Each piece of work has a place of its own, so that no other tab or link writes over it.

/** @typedef {{ key: string, link: string, steps: string, title: string, time: number }} KeptWork */

/** @param {string} pageId The same for all pages that hold the same game. */
export function workStore(pageId) {
  const prefix = `rule-explorer-work ${pageId} `;

  /** @type {() => KeptWork[]} The latest comes first. */
  function all() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
      const kept = keys.map((key) => JSON.parse(localStorage[key]));
      return kept.sort((one, other) => other.time - one.time);
    } catch {
      return []; // The browser is set to keep nothing.
    }
  }

  /** @type {(work: KeptWork) => KeptWork | null} Null if the browser refuses it. */
  function write(work) {
    try {
      localStorage.setItem(work.key, JSON.stringify(work));
      return work;
    } catch {
      return null;
    }
  }

  /** @param {KeptWork} work */
  function isAsLeft(work) {
    try {
      return localStorage.getItem(work.key) === JSON.stringify(work);
    } catch {
      return false;
    }
  }

  return {
    all,
    /**
     * @param {{ link: string, steps: string, title: string }} state
     * @param {KeptWork | null} earlier What this tab last kept or resumed, which the new state replaces.
     */
    keep(state, earlier) {
      const key = earlier && isAsLeft(earlier) ? earlier.key : prefix + Math.random().toString(36).slice(2);
      const work = { ...state, key, time: Date.now() };
      // Where room is short, the work matters more than its steps of Undo.
      return write(work) ?? write({ ...work, steps: "" });
    },
    /** @param {KeptWork} work */
    discard(work) {
      localStorage.removeItem(work.key);
    },
  };
}
