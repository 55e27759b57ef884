// Connects the view to the kernel.

import { keepSteps, keptSteps, unwrittenLink } from "./address.js";
import { freshId, lookAhead } from "./ahead.js";
import { download } from "./dom.js";
import { mountView } from "./view.js";

/**
 * @typedef {{ kind: string, answers?: string, view?: View, filename?: string }} Reply
 * @typedef {{ action: Action, buffers: ArrayBuffer[] }} Queued
 * @typedef {object} Model The part of anywidget's model that is used here.
 * @property {(name: string) => string} get
 * @property {(message: object, callbacks: undefined, buffers: ArrayBuffer[]) => void} send
 * @property {(event: string, listener: (reply: Reply, buffers: BufferSource[]) => void) => void} on
 */

const PATIENCE_MS = 12000;
const FADE_MS = 300;
const PING_MS = 5000;
const LOST =
  "This page has lost its connection, so its figures no longer follow the controls. Reload it: your situation is kept in the address.";
const SILENT = "The kernel does not answer. If no cell is running, run this cell again.";
const DEAD = "This explorer is not running, so its controls do nothing. Run this cell to start it.";

/**
 * The action that a view asks to be sent next, if any.
 * @param {View} view
 * @returns {Action | null}
 */
function wantedAction({ wants }) {
  if (wants === "continue") return { act: "continue" };
  if (wants === "link") return { act: "open", value: location.search + location.hash };
  return null;
}

/** @param {{ model: Model, el: HTMLElement }} widget */
function render({ model, el }) {
  /** @type {Queued[]} One action is in flight at a time, so a drag builds no backlog. */
  const queue = [];
  /** @type {Action & { id: string, unseen: string[] } | null} */
  let inFlight = null;
  let lastAnswered = "";
  let unansweredPings = 0;
  let foreseen = false; // The view on show is ahead of the kernel's answers.
  let fading = 0;
  let linked = false;
  /** @type {Record<string, Promise<BufferSource>>} */
  const scripts = {};
  /** @type {Map<string, (packed: BufferSource) => void>} */
  const awaited = new Map();

  /** @type {(message: object, buffers?: ArrayBuffer[]) => void} */
  function post(message, buffers = []) {
    try {
      model.send(message, undefined, buffers);
    } catch (error) {
      // Voila hangs up as soon as a reload begins. If the page stays after all, the pulse reports the silence.
      if (!(error instanceof Error && error.message === "Cannot send")) throw error;
    }
  }

  /** @type {Host["fetchScript"]} */
  function fetchScript(name) {
    scripts[name] ??= new Promise((resolve) => {
      awaited.set(name, resolve);
      post({ act: name });
    });
    return scripts[name];
  }

  /** Sends the next action, or else the next question about what may come. */
  function pump() {
    const next = !inFlight && queue.shift();
    if (next) {
      inFlight = { ...next.action, unseen: view.unseenPlots(), id: freshId() };
      post(inFlight, next.buffers);
    }
    const question = !inFlight && ahead.wanted();
    if (question) post({ ...question, unseen: view.unseenPlots() });
    const unanswered = [inFlight, ...queue.map(({ action }) => action)];
    const waiting = unanswered.some((action) => action && action.act !== "continue");
    view.root.classList.toggle("rx-waiting", waiting);
    // Fading restyles the whole page, which a prompt answer should not have to wait for.
    if (waiting && !foreseen) fading ||= setTimeout(() => view.root.classList.add("rx-slow"), FADE_MS);
  }

  /** @type {Host["send"]} */
  function send(action, buffers = []) {
    const last = queue.at(-1)?.action;
    if (action.replaces && last?.act === action.act && last.name === action.name) queue.pop();
    queue.push({ action, buffers });
    if (!view.root.classList.contains("rx-lost")) view.warn("");
    const known = ahead.take(action);
    if (action.act !== "continue") foreseen = !!known;
    if (!known) return pump();
    view.show(known, true);
    // The kernel is told once the table is painted, so that the two do not compete for the processor.
    view.root.classList.add("rx-waiting");
    requestAnimationFrame(() => setTimeout(pump));
  }

  function heard() {
    unansweredPings = 0;
    if (view.root.classList.contains("rx-lost")) view.warn("");
    view.root.classList.remove("rx-lost");
  }

  function show() {
    /** @type {View} */
    const fresh = JSON.parse(model.get("_view"));
    linked = !!fresh.linked;
    if (fresh.history) keepSteps(fresh.history);
    heard();
    if (inFlight && fresh.answers === inFlight.id) {
      lastAnswered = inFlight.id;
      inFlight = null;
    } else {
      ahead.forget(); // Python, or another view of this widget, has changed something.
    }
    clearTimeout(fading);
    fading = 0;
    view.root.classList.remove("rx-slow");
    const behind = !!inFlight || queue.length > 0;
    if (!(behind && foreseen)) view.show(fresh, behind);
    if (!behind) {
      foreseen = false;
      const action = wantedAction(fresh);
      if (action) queue.push({ action, buffers: [] });
    }
    pump();
  }

  /** @type {(message: Reply, buffers: BufferSource[]) => void} */
  function receive(message, buffers) {
    heard();
    awaited.get(message.kind)?.(buffers[0]);
    if (message.kind === "ahead") {
      ahead.keep(message);
      pump();
    }
    // The view that answers an action may be applied just before or just after its download arrives.
    if (message.kind === "download" && [lastAnswered, inFlight?.id].includes(message.answers)) {
      download(message.filename, buffers[0]);
    }
  }

  // In a notebook, silence may only mean that a cell is running, so it counts only while an action waits.
  const pulse = setInterval(() => {
    if (page.inert || !(linked || inFlight)) return;
    if (unansweredPings * PING_MS >= PATIENCE_MS) {
      view.root.classList.add("rx-lost");
      view.warn(linked ? LOST : SILENT);
    }
    unansweredPings += 1;
    post({ act: "ping" });
  }, PING_MS);

  // ipywidgets marks a widget that was restored from a saved notebook, or whose kernel has restarted.
  function checkAlive() {
    const dead = el.classList.contains("jupyter-widgets-disconnected");
    if (dead === page.inert) return;
    page.inert = dead;
    if (dead) view.warn(linked ? LOST : DEAD);
    else view.warn("");
  }

  el.classList.add("rx-widget");
  const view = mountView(el, { send, fetchScript });
  const { page } = view;
  const marks = new MutationObserver(checkAlive);
  marks.observe(el, { attributeFilter: ["class"] });
  const ahead = lookAhead(view.root, pump);
  model.on("change:_view", show);
  model.on("msg:custom", receive);
  const resumed = keptSteps();
  show();
  if (linked && unwrittenLink) send({ act: "open", value: unwrittenLink });
  if (linked && resumed) send({ act: "resume", value: resumed });
  checkAlive();
  return () => {
    clearInterval(pulse);
    view.close();
    marks.disconnect();
  };
}

export default { render };
