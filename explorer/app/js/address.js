// Keeps the situation in the address bar, and copies it for others.

// Safari throws after 100 changes of address in 30 seconds. A burst is written at once, so that a quick reload
// loses nothing, and only a long drag is slowed to one change in each gap.
const BURST = 25;
const GAP_MS = 500;
export const HOSTS_OWN = ["theme", "template", "gallery-item"];
const USERS_SERVER = /\/user\/[^/]+(?:\/[^/]+)?\/voila\/render\//;

const UNWRITTEN = "rule-explorer-unwritten";

/**
 * What was still waiting for a gap to end when this very address was last left.
 * @returns {{ link: string, steps: string } | null}
 */
function takeUnwritten() {
  try {
    const left = JSON.parse(sessionStorage.getItem(UNWRITTEN) ?? "null");
    sessionStorage.removeItem(UNWRITTEN);
    return left?.from === location.href ? left : null;
  } catch {
    return null; // The browser keeps no storage for this page.
  }
}

const unwritten = takeUnwritten();
/** The link that the page should have opened on, if its address was behind. */
export const unwrittenLink = unwritten?.link;

let link = "";
let resting = false;
let paidUntil = 0;
/** @type {string} The steps of Undo. They ride with the address over a reload, but are no part of it. */
let steps = unwritten?.steps ?? history.state?.steps ?? "";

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

// It is too late by now to change the address that a reload asks for.
addEventListener("pagehide", () => {
  if (!resting) return;
  try {
    sessionStorage.setItem(UNWRITTEN, JSON.stringify({ from: location.href, link, steps }));
  } catch {
    // With no storage, a reload opens on the address as it stands.
  }
});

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
