// These pages have no Jupyter theme, so they follow the address or else the browser, and pass that on.
const theme = new URLSearchParams(location.search).get("theme");
const dark = theme ? /dark/i.test(theme) : matchMedia("(prefers-color-scheme: dark)").matches;
document.body.dataset.jpThemeLight = !dark;
if (dark || theme) for (const link of document.links) link.search = `theme=${dark ? "dark" : "light"}`;
