// The strip at the foot of a full page: how far Python has started, and where unsaved work is kept.

/** @typedef {import("./kept_work.js").KeptWork} KeptWork */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} name
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** @param {KeptWork} work */
const when = (work) => new Date(work.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/**
 * @param {HTMLElement} strip
 * @param {(link: string) => string} addressOf
 * @param {(work: KeptWork) => void} discard
 */
export function pageFoot(strip, addressOf, discard) {
  const words = element("span", { role: "status" });
  const bar = element("progress", { ariaLabel: "Starting" });
  const actions = element("span", {});
  strip.replaceChildren(words, bar, actions);

  /** @type {(text: string, state: "starting" | "idle" | "kept" | "alarm") => void} */
  function say(text, state) {
    if (words.textContent !== text) words.textContent = text;
    strip.dataset.state = state;
    if (state !== "starting") bar.remove();
  }

  /** @param {KeptWork} work */
  function listed(work) {
    const button = element("button", { type: "button" }, "Discard");
    const row = element("li", {}, element("a", { href: addressOf(work.link) }, work.title), ` ${when(work)} `, button);
    button.addEventListener("click", () => {
      if (!confirm(`Discard “${work.title}” of ${when(work)}? This cannot be undone.`)) return;
      discard(work);
      row.remove();
    });
    return row;
  }

  return {
    say,
    /** @param {number} share */
    progress(share) {
      bar.value = share;
    },
    /**
     * @param {string} opening The link of the page as it was written.
     * @param {KeptWork[]} others
     */
    offer(opening, others) {
      actions.replaceChildren(element("a", { href: addressOf(opening) }, "Start afresh"));
      if (!others.length) return;
      const summary = element("summary", {}, `Earlier work (${others.length})`);
      actions.append(element("details", {}, summary, element("ul", { className: "rx-card" }, ...others.map(listed))));
    },
  };
}
