// Rearranges an order of loss by pointer or keyboard, and lets Enter send a typed force.

import { closest, findAll, listen } from "./dom.js";

const DRAG_PX = 5; // A pointer that moves less has clicked.
const ITEM = "[data-order] > li";
/** @type {Record<string, number>} */
const MOVES = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity };

/** @param {HTMLElement} item */
const itemsBeside = (item) => findAll(item.parentElement ?? item, "li");

/**
 * The place of the box that is nearest to a pointer.
 * @param {DOMRect[]} boxes
 * @param {PointerEvent} pointer
 */
function nearest(boxes, { clientX, clientY }) {
  const distances = boxes.map(({ left, right, top, bottom }) =>
    Math.hypot(Math.max(left - clientX, 0, clientX - right), Math.max(top - clientY, 0, clientY - bottom)),
  );
  return distances.indexOf(Math.min(...distances));
}

/**
 * @param {HTMLElement} root
 * @param {Host["send"]} send
 */
export function watchForces(root, send) {
  /** @type {{ item: HTMLElement, start: PointerEvent, boxes: DOMRect[], moved: boolean } | null} */
  let drag = null;

  /**
   * The items keep their places and the names move, so the focus goes ahead to where this name will be.
   * @param {HTMLElement} item
   * @param {(from: number) => number} placeFrom
   */
  function move(item, placeFrom) {
    const items = itemsBeside(item);
    const from = items.indexOf(item);
    const to = Math.max(0, Math.min(placeFrom(from), items.length - 1));
    items[to].focus();
    if (to !== from) send({ act: "reorder", name: item.parentElement?.dataset.order, value: `${from} ${to}` });
  }

  function drop() {
    for (const item of findAll(root, ITEM)) {
      item.removeAttribute("style");
      item.removeAttribute("class");
    }
    drag = null;
  }

  listen(root, "pointerdown", (target, event) => {
    const item = closest(target, ITEM);
    if (!item || event.button) return;
    const boxes = itemsBeside(item).map((other) => other.getBoundingClientRect());
    drag = { item, start: event, boxes, moved: false };
    item.setPointerCapture(event.pointerId);
  });
  listen(root, "pointermove", (_, event) => {
    if (!drag) return;
    const across = event.clientX - drag.start.clientX;
    const down = event.clientY - drag.start.clientY;
    drag.moved ||= Math.hypot(across, down) > DRAG_PX;
    if (!drag.moved) return;
    const place = nearest(drag.boxes, event);
    for (const [index, item] of itemsBeside(drag.item).entries()) item.classList.toggle("rx-target", index === place);
    drag.item.classList.add("rx-dragged");
    drag.item.style.translate = `${across}px ${down}px`;
  });
  listen(root, "pointerup", (_, event) => {
    if (!drag) return;
    const { item, boxes, moved } = drag;
    drop();
    move(item, (from) => (moved ? nearest(boxes, event) : from - 1));
  });
  listen(root, "pointercancel", drop);

  listen(root, "keydown", (target, event) => {
    if (event.key === "Escape" && drag) drop();
    if (target.matches(ITEM) && event.key in MOVES) {
      event.preventDefault();
      move(target, (from) => from + MOVES[event.key]);
    }
    if (target.matches(".rx-force-text textarea") && event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      target.blur(); // Which sends it, if it has changed.
      target.focus();
    }
  });
}
