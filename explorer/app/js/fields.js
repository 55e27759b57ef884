// Turns what the user sets in a field into actions.

import { findAll, listen } from "./dom.js";

/** @type {WeakSet<Element>} Text that has been typed, or an option that has been passed, but not yet sent. */
const unsent = new WeakSet();
// Lists that change what is shown, and nothing in the game.
const ONLY_SHOWS = "[data-act=set], [data-act=option], [data-act=example]";

/** @type {(element: Element) => element is Field} */
export const isField = (element) => element.matches("input, select, textarea");

/** @type {(element: Element) => boolean} Whether the browser's own Undo has typing to take back there. */
export const holdsTyping = (element) => unsent.has(element) || element.matches("textarea");

/** @param {Field} field */
export function fieldValue(field, value = field.value) {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return String(field.checked);
  return field.dataset.rungs ? field.dataset.rungs.split("\n")[Number(value)] : value;
}

/** @param {HTMLSelectElement} list */
function drawnChoice(list) {
  const chosen = [...list.options].findIndex((option) => option.defaultSelected);
  return Math.max(chosen, 0);
}

/** @param {Field} field */
function resetField(field) {
  if (field instanceof HTMLSelectElement) field.selectedIndex = drawnChoice(field);
  else if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = field.defaultChecked;
  else if (field.value !== field.defaultValue) field.value = field.defaultValue;
}

/**
 * What the user left in a field gives way to what the HTML says, unless they are still typing.
 * @param {HTMLElement} root
 */
export function resetFields(root) {
  for (const field of findAll(root, "input:not([type=file], [data-printing]), select, textarea").filter(isField)) {
    const isInUse = unsent.has(field) && field === document.activeElement;
    if (!isInUse) resetField(field);
  }
}

/**
 * @param {HTMLElement} root
 * @param {Host["send"]} send
 * @param {(message: string) => void} warn
 */
export function watchFields(root, send, warn) {
  const cancelled = new WeakSet();
  /** @type {Element | null} The list in which a key is being pressed. */
  let browsing = null;

  /** @param {Field} field */
  function sendField(field) {
    unsent.delete(field);
    send({ act: field.dataset.act ?? "", name: field.dataset.name, value: fieldValue(field), replaces: true });
  }

  /** @param {HTMLInputElement} field */
  async function upload(field) {
    const file = field.files?.[0];
    const { act = "", name, most } = field.dataset;
    field.value = "";
    if (!file) return;
    // A message too large for the socket would vanish without a word, so it is refused here.
    if (file.size > Number(most)) {
      const [size, limit] = [(file.size / 1e6).toFixed(1), (Number(most) / 1e6).toFixed(0)];
      warn(`${file.name} is ${size} MB, past the limit of ${limit} MB. Nothing was changed.`);
    } else send({ act, name, value: file.name }, [await file.arrayBuffer()]);
  }

  const live = "[type=range], [data-live]";
  listen(root, "input", (target) => {
    if (!isField(target) || !target.dataset.act) return;
    if (target.matches(live)) sendField(target);
    else if (target.matches("[type=text], [type=number], textarea")) unsent.add(target);
  });
  listen(root, "change", (target) => {
    if (!isField(target) || !target.dataset.act || target.matches(live) || cancelled.has(target)) return;
    if (target instanceof HTMLInputElement && target.type === "file") upload(target);
    else if (target === browsing) unsent.add(target);
    else sendField(target);
  });

  // Keys step through a closed list, and the browser reports each option as chosen. Where that would change the
  // game, it is chosen only by Enter or by leaving the list.
  listen(root, "keydown", (target, event) => {
    if (!(target instanceof HTMLSelectElement) || !target.dataset.act || target.matches(ONLY_SHOWS)) return;
    if (event.key === "Enter" && unsent.has(target)) {
      event.preventDefault();
      sendField(target);
    } else if (event.key === "Escape") {
      unsent.delete(target);
      resetField(target);
    } else if (event.key !== "Enter" && event.key !== "Tab") {
      browsing = target;
      setTimeout(() => {
        browsing = null;
      });
    }
  });
  listen(root, "focusout", (target) => {
    if (!(target instanceof HTMLSelectElement) || !unsent.delete(target)) return;
    if (target.selectedIndex !== drawnChoice(target)) sendField(target);
  });

  listen(root, "keydown", (target, { key }) => {
    if (!isField(target) || !target.dataset.escape) return;
    if (key === "Enter" && !unsent.has(target)) sendField(target);
    if (key === "Escape") {
      cancelled.add(target);
      send({ act: target.dataset.escape });
    }
  });
}
