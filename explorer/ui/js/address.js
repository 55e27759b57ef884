// Keeps the situation in the address bar, and copies it for others.

// Safari throws after 100 changes of address in 30 seconds.
const LEAST_GAP_MS = 500;
const HOSTS_OWN = ["theme", "template"];
const USERS_SERVER = /\/user\/[^/]+(?:\/[^/]+)?\/voila\/render\//;

let link = "";
let resting = false;
/** @type {string} The steps of Undo. They ride with the address over a reload, but are no part of it. */
let steps = history.state?.steps ?? "";

function address() {
  const url = new URL(link, location.href);
  const kept = [...new URLSearchParams(location.search)].filter(([name]) => HOSTS_OWN.includes(name));
  if (kept.length) url.search += `&${new URLSearchParams(kept)}`;
  return url;
}

function write() {
  resting = address().href !== location.href || steps !== (history.state?.steps ?? "");
  if (!resting) return;
  setTimeout(write, LEAST_GAP_MS);
  history.replaceState({ steps }, "", address());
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
