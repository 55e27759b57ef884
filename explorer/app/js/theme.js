// The theme of a page of our own. In a notebook the style sheet follows JupyterLab's instead.

import { listen } from "./dom.js";

const KEY = "rule-explorer-theme";
const page = document.documentElement;
const browserIsDark = matchMedia("(prefers-color-scheme: dark)");
const browsersTheme = () => (browserIsDark.matches ? "dark" : "light");
const addressedTheme = () => new URLSearchParams(location.search).get("theme");

/** @type {Pick<Storage, "getItem" | "setItem"> | undefined} */
let storage;
try {
  storage = localStorage;
} catch {
  // The browser is set to keep nothing, so a choice lasts only while the page is open.
}

function apply() {
  const theme = addressedTheme() || storage?.getItem(KEY) || browsersTheme();
  page.dataset.rxTheme = /dark/i.test(theme) ? "dark" : "light";
}

function toggle() {
  const theme = page.dataset.rxTheme === "dark" ? "light" : "dark";
  page.dataset.rxTheme = theme;
  // Switching back to the browser's own setting goes back to following it.
  storage?.setItem(KEY, theme === browsersTheme() ? "" : theme);
  const address = new URL(location.href);
  address.searchParams.delete("theme");
  if (addressedTheme()) history.replaceState(null, "", address);
}

/** Follows the address's `theme`, else the user's last switch, else the browser's setting. */
export function followTheme() {
  if (page.dataset.rxTheme) return;
  apply();
  browserIsDark.addEventListener("change", apply);
  listen(page, "click", (target) => {
    if (target.closest("[data-theme-switch]")) toggle();
    const link = target.closest("a");
    const theme = addressedTheme();
    if (!theme || !link?.matches(".rx-home, .rx-games a")) return;
    const parameters = new URLSearchParams(link.search);
    parameters.set("theme", theme);
    link.search = String(parameters);
  });
}
