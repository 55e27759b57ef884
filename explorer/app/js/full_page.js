// The host of a full page. It stands in for the kernel: the widget's model is answered by Python in a worker.

import { HOSTS_OWN, keepSteps, keptSteps } from "./address.js";
import { workStore } from "./kept_work.js";
import { pageFoot } from "./page_foot.js";
import { fromBase64, startWorker } from "./parcels.js";
import { followTheme } from "./theme.js";
import widget from "./widget.js";

/**
 * @typedef {object} Opening What `full_page.py` wrote.
 * @property {string} id
 * @property {string} contents For Python to read.
 * @property {string[] | null} items What the gallery's cards lead to, if the page holds the gallery.
 * @property {string} link
 * @property {View["figures"]} figures
 */

const GALLERY_ITEM = "gallery-item";
const LARGE_SCRIPTS = ["plotly", "codemirror"];
const STARTING = "Starting. The controls will be live in a moment.";
const IDLE = "This page needs no network. Changes to the game will be kept in this browser.";
const KEPT = "Your changes are kept in this browser only, not in this file. To pass them on, use Export.";
const RESUMED = "This is the work that you left here. It is kept in this browser only, not in this file.";
const NOT_KEPT = "This browser will not keep your changes once the tab is closed. Export the page, or save the game.";
const CANNOT_RUN =
  "This browser cannot run the page, so the controls do nothing. Use a recent Chrome, Edge or Firefox.";
const CUT_SHORT = "This file was cut short, so the controls do nothing. Get a whole copy of it.";
const CANNOT_OPEN = "The game in this link is too large or too deeply nested for a browser.";
const NOT_OPENED = "This could not be opened. The foot of the page says why.";
const TAKEN_BACK = "Your last change was too large or too deeply nested for a browser, so it was taken back.";
const STOPPED = "The page has stopped. Reload it: your work is kept in the address.";
// The page sends these by itself, and would send them again after a reload.
const OWN_ACTS = ["continue", "resume", "ahead"];

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Opening} */
const opening = JSON.parse(byId("opening").textContent);
const parameters = new URLSearchParams(location.search);
const item = (opening.items && parameters.get(GALLERY_ITEM)) ?? "";
const frame = /** @type {HTMLFieldSetElement} */ (byId("explorer"));
const store = workStore(`${opening.id} ${item}`);

// This script runs while the rest of the file is still arriving.
const wholeFile = new Promise((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve(null);
});

/** @param {string} link */
function addressOf(link) {
  const address = new URL(link, location.href);
  if (item) address.search += `&${GALLERY_ITEM}=${item}`;
  return address.href;
}

/** @type {(link: string) => string} The same for a link as Python wrote it and as the address bar has it. */
function stateIn(link) {
  const { searchParams, hash } = new URL(link, location.href);
  for (const name of HOSTS_OWN) searchParams.delete(name);
  return `${searchParams}${hash}`;
}

/** @type {(link: string) => string} A game of one's own, or a pasted table. */
const fragmentOf = (link) => new URL(link, location.href).hash;

/** With a link in the address, the work that was left at that link. With none, the latest. */
function workToResume() {
  const asked = stateIn(location.href);
  return store.all().find((work) => !asked || stateIn(work.link) === asked) ?? null;
}

/** @type {(link: string) => View} Figures of another situation than the link's are never shown. */
function firstView(link) {
  const drawn = frame.querySelector(".rx-page")?.innerHTML;
  if (drawn && stateIn(link) === stateIn(opening.link)) return { html: drawn, figures: opening.figures, linked: true };
  return { html: '<div class="rx-body" data-opening>Opening…</div>', figures: {}, linked: true };
}

/** @param {string} words They stay until the user's next action. */
function dashboardNotice(words) {
  Object.assign(frame.querySelector(".rx-banner") ?? {}, { textContent: words, hidden: false });
}

function runDashboard() {
  const foot = pageFoot(byId("foot"), addressOf, store.discard);
  let kept = workToResume();
  const link = stateIn(location.href) ? location.search + location.hash : (kept?.link ?? opening.link);
  let view = JSON.stringify(firstView(link));
  let steps = keptSteps() || (kept?.steps ?? "");
  let changed = !!kept;
  /** @type {string | undefined} */
  let firstFragment;
  let stopped = false;
  let lastAct = "";
  /** @type {Record<string, (reply: { kind: string }, buffers: BufferSource[]) => void>} */
  const listeners = {};

  const offerOtherWork = () =>
    foot.offer(
      opening.link,
      store.all().filter((work) => work.key !== kept?.key),
    );

  /** @param {string} words */
  function stop(words) {
    stopped = frame.disabled = true;
    foot.say(words, "alarm");
    frame.querySelector("[data-opening]")?.replaceChildren(NOT_OPENED);
    if (changed || stateIn(location.href)) offerOtherWork();
  }

  /**
   * A browser ends Python outright where a server's would raise an error, as when its stack or memory runs out.
   * The address still holds all that came before, so a reload takes back just that one action.
   * @param {string} failure
   */
  function fail(failure) {
    const cause = failure.trim().split("\n").at(-1);
    const isOverflow = /^(RangeError|InternalError|MemoryError)/.test(cause ?? "");
    if (frame.disabled) stop(`${isOverflow ? CANNOT_OPEN : CANNOT_RUN} (${cause})`);
    else if (!isOverflow || OWN_ACTS.includes(lastAct)) stop(`${STOPPED} (${cause})`);
    else {
      stopped = true;
      history.replaceState({ ...history.state, takenBack: true }, "");
      location.reload();
    }
  }

  /** @param {View} fresh */
  function keepWork(fresh) {
    const fragment = fragmentOf(fresh.link ?? link);
    firstFragment ??= fragment;
    changed ||= !!fresh.history || fragment !== firstFragment;
    steps = fresh.history ?? steps;
    if (!changed || !fresh.link || (fresh.link === kept?.link && steps === kept.steps)) return;
    const earlier = kept;
    const written = store.keep({ link: fresh.link, steps, title: fresh.title ?? "" }, earlier);
    kept = written ?? earlier;
    if (written) foot.say(KEPT, "kept");
    else foot.say(NOT_KEPT, "alarm");
    if (kept?.key !== earlier?.key) offerOtherWork();
  }

  function goLive() {
    frame.disabled = false;
    if (kept) foot.say(RESUMED, "kept");
    else foot.say(IDLE, "idle");
    if (history.state?.takenBack) {
      history.replaceState({ ...history.state, takenBack: false }, "");
      dashboardNotice(TAKEN_BACK);
    }
    if (store.all().length) offerOtherWork();
  }

  /** @param {WorkerReport} report */
  function hear(report) {
    if (report.progress) foot.progress(report.progress);
    if (report.message) listeners["msg:custom"](JSON.parse(report.message), report.buffers ?? []);
    if (report.failure) fail(report.failure);
    if (!report.view) return;
    if (frame.disabled) goLive();
    view = report.view;
    listeners["change:_view"]({ kind: "view" }, []);
    keepWork(JSON.parse(view));
  }

  async function startPython() {
    const worker = startWorker(JSON.parse(byId("worker").textContent));
    worker.addEventListener("message", ({ data }) => stopped || hear(data));
    worker.addEventListener("error", () => stop(CANNOT_RUN));
    await wholeFile;
    if (!byId("end")) throw new RangeError(CUT_SHORT);
    const holders = [...document.querySelectorAll("[data-parcel]")];
    const parcels = Object.fromEntries(holders.map((holder) => [holder.id, holder.textContent]));
    foot.progress(0.1);
    worker.postMessage({ parcels, contents: opening.contents, item, link });
    return worker;
  }

  /** @param {string} name */
  async function sendScript(name) {
    await wholeFile;
    if (byId("end")) listeners["msg:custom"]({ kind: name }, [fromBase64(byId(name).textContent)]);
  }

  /** @type {(message: { act?: string }, callbacks: undefined, buffers: ArrayBuffer[]) => Promise<void>} */
  async function send(message, _callbacks, buffers) {
    const worker = await python;
    const { act = "" } = message;
    // These are answered here, since Python may be starting or busy.
    if (act === "ping") listeners["msg:custom"]({ kind: "pong" }, []);
    else if (LARGE_SCRIPTS.includes(act)) await sendScript(act);
    else if (worker && !stopped) {
      lastAct = act;
      worker.postMessage({ message: JSON.stringify(message), buffers });
    }
  }

  foot.say(STARTING, "starting");
  const python = startPython().catch((error) => stop(error instanceof RangeError ? error.message : CANNOT_RUN));
  keepSteps(steps);
  frame.replaceChildren();
  frame.disabled = true;
  const on = (/** @type {string} */ event, /** @type {typeof listeners[string]} */ listener) => {
    listeners[event] = listener;
  };
  widget.render({ model: { get: () => view, on, send }, el: frame });
  // A link that differs only after its # loads no new page.
  addEventListener("hashchange", () => location.reload());
}

followTheme();
if (opening.items && !opening.items.includes(item)) byId("foot").replaceChildren();
else runDashboard();
