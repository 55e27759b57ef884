// Brings what a click causes into view, and keeps the focus on something that the user can see.

import { closest, find, findAll, listen } from "./dom.js";

const REMARK_GAP_PX = 12; // Between a remark and the foot of the window.
const FOCUSABLE = ':is(a, button, input, select, textarea, summary, [tabindex="0"]):not(:disabled)';
const STICKY = ".rx-notices, .rx-banner, .rx-state, .rx-narrow .rx-results > :is(.rx-headlines, .rx-prohibited)";

/** @type {(element: HTMLElement | null | undefined) => element is HTMLElement} */
const shown = (element) => !!element?.offsetParent && !closest(element, "details:not([open]) > :not(summary)");

/**
 * Each ancestor of an element within the root, and the element's place there.
 * @param {HTMLElement | null} element
 * @param {HTMLElement} root
 */
function trailOf(element, root) {
  /** @type {[HTMLElement, number][]} */
  const trail = [];
  for (let child = element; child?.parentElement && child !== root; child = child.parentElement) {
    trail.push([child.parentElement, [...child.parentElement.children].indexOf(child)]);
  }
  return trail;
}

/**
 * The control that now stands where a lost one did, or else the nearest.
 * @param {[HTMLElement, number][]} trail Each ancestor of the lost control, and its place there.
 */
function successor(trail) {
  for (const [parent, place] of trail.filter(([ancestor]) => ancestor.isConnected)) {
    if (parent.matches("td[tabindex]")) return parent;
    const children = [...parent.children];
    const controls = findAll(parent, FOCUSABLE).filter(shown);
    const following = controls.find((control) => children.slice(place).some((child) => child.contains(control)));
    if (controls.length) return following ?? controls.at(-1);
  }
}

/** @param {HTMLElement} root */
export function keepFocus(root) {
  /** @type {{ button: HTMLElement, shows: string } | null} */
  let click = null;
  /** @type {WeakMap<Element, HTMLElement>} The button that brought each card out. */
  const openers = new WeakMap();
  /** @type {WeakMap<Element, string | undefined>} */
  const demands = new WeakMap();

  /** @param {HTMLElement} element */
  function reveal(element) {
    const covers = findAll(root, STICKY).filter((cover) => !cover.contains(element));
    root.style.setProperty("--rx-covered", `${Math.max(0, ...covers.map((cover) => cover.offsetHeight))}px`);
    // A style sheet could ask this with `:has`, but would then restyle the whole page at every change.
    const remark = find(root, ".rx-remark");
    root.style.setProperty("--rx-covered-below", `${remark ? remark.offsetHeight + REMARK_GAP_PX : 0}px`);
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** @param {HTMLElement} element */
  function take(element, select = true) {
    if (!element.matches(`${FOCUSABLE}, [tabindex]`)) element.tabIndex = -1;
    element.focus({ preventScroll: true });
    reveal(element);
    if (select && element instanceof HTMLInputElement) element.select();
  }

  listen(root, "focusin", (target) => {
    if (target.matches(":focus-visible:not(textarea, [contenteditable])")) reveal(target);
  });

  return {
    /**
     * A button shows what its `data-shows` selects, or else the element whose key is its action.
     * @param {HTMLElement} button
     */
    clicked(button) {
      click = { button, shows: button.dataset.shows ?? `[data-key="${button.dataset.act}"]` };
    },

    /**
     * Changes the page, then puts the focus where it belongs.
     * @param {() => void} change
     * @param {boolean} answered Whether the change answers all that the user has done.
     */
    across(change, answered) {
      const before = find(root, ":focus");
      const trail = trailOf(before, root);
      change();

      // A field asks for the focus with `data-focus`, and asks again by changing its value.
      const asking = find(root, "[data-focus]");
      const caused = answered && click && find(root, click.shows);
      if (asking && demands.get(asking) !== asking.dataset.focus) {
        demands.set(asking, asking.dataset.focus);
        take(asking);
      } else if (click && caused && !caused.contains(click.button)) {
        openers.set(caused, click.button);
        take(caused);
      } else if (before && (before !== document.activeElement || before.matches(":disabled"))) {
        const lineage = [before, ...trail.map(([ancestor]) => ancestor)];
        const opener = lineage.map((element) => openers.get(element)).find(shown);
        const heir = opener ?? successor(trail);
        if (heir) take(heir, false);
      }
      if (answered) click = null;
    },
  };
}
