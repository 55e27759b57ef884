// Keeps the situation in the address bar, and copies it for others.

// Safari throws after 100 changes of address in 30 seconds. A burst is written at once, so that a quick reload
// loses nothing, and only a long drag is slowed to one change in each gap.
const BURST = 25;
const GAP_MS = 500;
export const HOSTS_OWN = ["theme", "template", "gallery-item"];
const USERS_SERVER = /\/user\/[^/]+(?:\/[^/]+)?\/voila\/render\//;

let link = "";
let resting = false;
let paidUntil = 0;
/** @type {string} The steps of Undo. They ride with the address over a reload, but are no part of it. */
let steps = history.state?.steps ?? "";

function address() {
  const url = new URL(link, location.href);
  const kept = [...new URLSearchParams(location.search)].filter(([name]) => HOSTS_OWN.includes(name));
  if (kept.length) url.search += `&${new URLSearchParams(kept)}`;
  return url;
}

function write() {
  resting = false;
  if (address().href === location.href && steps === (history.state?.steps ?? "")) return;
  history.replaceState({ steps }, "", address());
  const now = performance.now();
  paidUntil = Math.max(paidUntil, now) + GAP_MS;
  resting = paidUntil - now > BURST * GAP_MS;
  if (resting) setTimeout(write, GAP_MS);
}

/** @param {string} latest A query, and perhaps a fragment. */
export function setAddress(latest) {
  link = latest;
  if (!resting) write();
}

export const keptSteps = () => steps;

/** @param {string} latest They are written with the next address. */
export function keepSteps(latest) {
  steps = latest;
}

/** @param {HTMLElement} button */
export async function copyLink(button) {
  const url = address();
  // On JupyterHub nobody else may open this user's server, so the link leads to the reader's own.
  url.pathname = url.pathname.replace(USERS_SERVER, "/hub/user-redirect/voila/render/");
  try {
    await navigator.clipboard.writeText(url.href);
    button.textContent = "Copied";
  } catch {
    // The clipboard is closed to pages served over plain http from another machine.
    window.prompt("Copy this link:", url.href);
  }
}
