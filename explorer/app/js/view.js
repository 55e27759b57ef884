// Shows views and turns what the user does into actions. The host carries both.

import { copyLink, setAddress } from "./address.js";
import { closest, find, findAll, listen } from "./dom.js";
import { rulesEditor } from "./editor.js";
import { holdsTyping, resetFields, watchFields } from "./fields.js";
import { keepFocus } from "./focus.js";
import { watchForces } from "./forces.js";
import { morph, parseHtml } from "./morph.js";
import { plotPainter } from "./plots.js";
import { centreLiveColumns, explainOnPointing } from "./pointing.js";
import { followTheme } from "./theme.js";

const MEDIUM_PX = 1180;
const NARROW_PX = 700;

/** @param {string} className */
function newDiv(className) {
  return Object.assign(document.createElement("div"), { className });
}

/**
 * The action that a key asks for, if it is one for Undo or Redo.
 * @param {KeyboardEvent} event
 */
function historyAct({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  if (altKey || !(ctrlKey || metaKey)) return null;
  const letter = key.toLowerCase();
  if (letter === "z") return shiftKey ? "redo" : "undo";
  if (letter === "y" && ctrlKey) return "redo";
  return null;
}

/** @param {HTMLElement} menu */
function closeMenu(menu) {
  if (menu.contains(document.activeElement)) find(menu, "summary")?.focus();
  menu.removeAttribute("open");
}

/**
 * @param {HTMLElement} element
 * @param {Host} host
 */
export function mountView(element, host) {
  const root = newDiv("rx");
  const banner = newDiv("rx-alert rx-banner");
  const page = newDiv("rx-page");
  const tip = newDiv("rx-tip");
  banner.role = "alert";
  banner.hidden = true;
  tip.hidden = true;
  root.append(banner, page, tip);
  element.append(root);
  element.style.overflow = "visible"; // Or the controls could not stick in view.

  // Container queries would do this in CSS, but they make every repaint lay the whole page out again.
  const fit = new ResizeObserver(([{ contentRect }]) => {
    requestAnimationFrame(() => fitWidth(contentRect.width));
  });
  /** @param {number} width */
  function fitWidth(width) {
    root.classList.toggle("rx-medium", width <= MEDIUM_PX);
    root.classList.toggle("rx-narrow", width <= NARROW_PX);
    centreLiveColumns(root);
  }
  fitWidth(element.clientWidth || window.innerWidth);
  fit.observe(root);

  const refreshTip = explainOnPointing(root, tip);
  const plots = plotPainter(root, host);
  const editor = rulesEditor(root, host);
  const focus = keepFocus(root);
  let morphing = false;
  /** @type {HTMLElement | null} */
  let firstClicked = null;

  /** @param {string} message */
  function warn(message) {
    banner.textContent = message;
    banner.hidden = !message;
  }

  // A field that is removed while it has the focus reports a change, which is none of the user's.
  watchFields(root, (action, buffers) => morphing || host.send(action, buffers), warn);
  watchForces(root, host.send);

  listen(root, "click", (target, { detail }) => {
    const button = closest(target, "button, td[data-act]");
    for (const menu of findAll(root, ".rx-menu[open]")) {
      if (button || !menu.contains(target)) closeMenu(menu);
    }
    if (detail <= 1) firstClicked = button;
    // A double click acts once: its second half may land on whatever has taken the button's place.
    else if (button !== firstClicked || !button?.matches("[data-repeats]")) return;
    if (!button) return;
    const { act, name = "", savePlot } = button.dataset;
    const value = button.getAttribute("value") ?? "";
    if (savePlot) plots.save(savePlot, name, value);
    else if ("copyLink" in button.dataset) copyLink(button);
    else if (act) {
      focus.clicked(button);
      host.send({ act, name, value });
    }
  });
  listen(root, "keydown", (target, event) => {
    const { key, ctrlKey, metaKey, shiftKey } = event;
    const menu = closest(target, ".rx-menu");
    if (key === "Escape" && menu) closeMenu(menu);
    if (key === "Enter" && target.matches("td[data-act]")) target.click();
    // JupyterLab would take an arrow or a letter meant for our controls as a command on the cell.
    if (!(ctrlKey || metaKey || (shiftKey && key === "Enter"))) event.stopPropagation();
  });

  /** @param {KeyboardEvent} event */
  function undoByKey(event) {
    const { target } = event;
    const act = historyAct(event);
    if (!act || !find(root, ".rx-history")) return;
    if (!(target instanceof Element) || holdsTyping(target)) return;
    // In a notebook the keys are ours only while the focus is.
    if (!root.contains(target) && !root.matches(".rx-linked")) return;
    event.preventDefault();
    host.send({ act });
  }
  document.addEventListener("keydown", undoByKey);

  return {
    root,
    page,
    warn,
    /**
     * @param {View} view
     * @param {boolean} behind Whether the user has moved on since, so that the fields keep their values.
     */
    show(view, behind = false) {
      focus.across(() => {
        morphing = true;
        morph(page, view.parsed ?? parseHtml(view.html));
        morphing = false;
        if (!behind) resetFields(page);
      }, !behind);
      root.classList.toggle("rx-linked", !!view.linked);
      plots.show(view.figures);
      editor.show(behind);
      requestAnimationFrame(() => {
        refreshTip();
        centreLiveColumns(root);
      });
      if (!view.linked) return;
      followTheme();
      document.body.classList.toggle("rx-host", true);
      if (view.title && document.title !== view.title) document.title = view.title;
      if (view.link) setAddress(view.link);
    },
    unseenPlots: plots.unseen,
    close() {
      document.removeEventListener("keydown", undoByKey);
      fit.disconnect();
      plots.close();
      editor.close();
    },
  };
}
