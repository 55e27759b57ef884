// Says in words what is pointed at or focused, and lets the arrow keys walk a table.

import { closest, find, findAll, listen } from "./dom.js";

const GAP_PX = 4;
const KEPT_IN_VIEW = '.rx-scroll thead :is(.rx-live, .rx-possible.rx-before), .rx-tabs [aria-selected="true"]';
/** @type {Record<string, [number, number]>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} tip
 */
export function explainOnPointing(root, tip) {
  /** @type {HTMLElement | null} */
  let subject = null;

  function refresh() {
    const says = subject?.isConnected && !subject.matches("td[data-act]") && subject.dataset.says;
    tip.hidden = !says || !!find(root, "[data-focus]");
    if (!subject || !says || tip.hidden) return;
    tip.textContent = says;
    const box = subject.getBoundingClientRect();
    const frame = root.getBoundingClientRect();
    const centredLeft = box.left - frame.left + (box.width - tip.offsetWidth) / 2;
    const furthestLeft = frame.width - tip.offsetWidth - GAP_PX;
    tip.style.left = `${Math.max(GAP_PX, Math.min(centredLeft, furthestLeft))}px`;
    const floor = Math.min(window.innerHeight, frame.bottom);
    const fitsBelow = box.bottom + tip.offsetHeight + 2 * GAP_PX < floor;
    const top = fitsBelow ? box.bottom + GAP_PX : box.top - tip.offsetHeight - GAP_PX;
    tip.style.top = `${top - frame.top}px`;
  }

  /** @param {HTMLElement | null} element */
  function point(element) {
    subject = element && closest(element, "[data-says]");
    refresh();
  }

  listen(root, "pointerover", point);
  listen(root, "focusin", point);
  listen(root, "pointerleave", () => point(null));
  listen(root, "focusout", () => point(null));
  listen(root, "keydown", (target, event) => {
    if (event.key === "Escape") point(null);
    const move = MOVES[event.key];
    const row = target.closest("tr");
    if (!(move && row && target instanceof HTMLTableCellElement)) return;
    event.preventDefault();
    const [down, across] = move;
    const nextRow = target.closest("table")?.rows[row.rowIndex + down];
    nextRow?.cells[target.cellIndex + across]?.focus();
  });
  return refresh;
}

/** @type {WeakMap<Element, string>} What each box was last scrolled to show, and at what width. */
const centred = new WeakMap();

/**
 * On a narrow screen the open tab and the live column may lie outside their boxes.
 * @param {HTMLElement} root
 */
export function centreLiveColumns(root) {
  for (const live of findAll(root, KEPT_IN_VIEW)) {
    const box = closest(live, ".rx-scroll, .rx-tabs");
    const state = `${live.textContent} ${box?.clientWidth}`;
    if (!box || centred.get(box) === state) continue;
    centred.set(box, state);
    const rolls = find(box, "th")?.offsetWidth ?? 0;
    box.scrollLeft = live.offsetLeft - (box.clientWidth + rolls - live.offsetWidth) / 2;
  }
}
