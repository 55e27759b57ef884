// While a control is pointed at or focused, the kernel draws its likeliest next values beforehand,
// so that a move shows at once instead of after a round trip.

import { listen } from "./dom.js";
import { fieldValue, isField } from "./fields.js";
import { parseHtml } from "./morph.js";

const STEPS_AHEAD = [1, -1, 2, -2, 3, -3];
const MOST_OPTIONS_AHEAD = 12;
const THUMB_PX = 16;
const FORESEEABLE = ':is([type=range], [type=checkbox], select)[data-act="set"]:enabled';

/**
 * The values that a control may take next, likeliest first.
 * @param {Field} field
 * @param {number | null} pointer Where the mouse is over it, from 0 to 1.
 */
function nextValues(field, pointer) {
  if (field instanceof HTMLSelectElement) {
    const others = [...field.options].filter((option) => !option.disabled && !option.selected);
    return others.slice(0, MOST_OPTIONS_AHEAD).map((option) => option.value);
  }
  if (!(field instanceof HTMLInputElement)) return [];
  if (field.type === "checkbox") return [String(!field.checked)];
  const [low, high, now] = [field.min, field.max, field.value].map(Number);
  const places = STEPS_AHEAD.map((step) => now + step);
  if (pointer !== null) {
    const clicked = low + Math.round(pointer * (high - low));
    places.unshift(clicked);
    places.push(clicked + 1, clicked - 1);
  }
  return places
    .filter((place) => place >= low && place <= high && place !== now)
    .map((place) => fieldValue(field, String(place)));
}

/**
 * @param {HTMLElement} root
 * @param {() => void} ask
 */
export function lookAhead(root, ask) {
  /** @type {Field | null} */
  let field = null;
  /** @type {number | null} */
  let pointer = null;
  /** @type {Map<string | undefined, View | undefined>} By value. They hold until anything but this control changes. */
  let views = new Map();
  /** @type {Action & { id: string } | null} */
  let asked = null;

  /** @type {(target: HTMLElement, event: Event) => void} */
  function approach(target, event) {
    const control = target.closest("label")?.control ?? target;
    if (!isField(control) || !control.matches(FORESEEABLE)) return;
    if (control !== field) forget();
    field = control;
    pointer = null;
    if (event instanceof PointerEvent && field.type === "range") {
      pointer = (event.offsetX - THUMB_PX / 2) / (field.clientWidth - THUMB_PX);
    }
    ask();
  }

  listen(root, "pointermove", approach);
  listen(root, "focusin", approach);

  function forget() {
    views = new Map();
    asked = null;
  }

  return {
    forget,
    // The next question for the kernel, if there is one.
    wanted() {
      if (asked || !field?.isConnected) return null;
      const value = nextValues(field, pointer).find((next) => !views.has(next));
      if (value === undefined) return null;
      asked = { act: "ahead", name: field.dataset.name, value, id: freshId() };
      return asked;
    },
    /** @param {{ answers?: string, view?: View }} reply */
    keep({ answers, view }) {
      if (!asked || answers !== asked.id) return;
      views.set(asked.value, view && { ...view, parsed: parseHtml(view.html) });
      asked = null;
    },
    /**
     * The view that an action will lead to, if it is known.
     * @param {Action} action
     */
    take({ act, name, value }) {
      if (act === "continue") return null;
      if (act !== "set" || name !== field?.dataset.name) forget();
      const view = views.get(value);
      views.delete(value);
      return view;
    },
  };
}

export function freshId() {
  return Math.random().toString(36).slice(2);
}
