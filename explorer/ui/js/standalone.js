// Connects the view to situations drawn beforehand. It looks them up, and knows no rule.

const parcel = (id) => Uint8Array.from(atob(document.getElementById(id).textContent), (char) => char.charCodeAt(0));
const [book, pieces] = await unzipped(parcel("book")).json();
const chosen = new Map(book.inputs.map(({ name, start }) => [name, start]));
const options = new Map();
const optionValues = new Map(pieces.filter((each) => each.option).map((each) => [each.option, each.variants]));
let tab = book.tab;
let notices = [];
let plotly = null;

function assemble(piece, figures) {
  if (typeof piece === "string") return piece;
  if (Array.isArray(piece)) return piece.map((number) => assemble(pieces[number], figures)).join("");
  if (piece.option) return assemble(piece.variants[options.get(piece.option)] ?? Object.values(piece.variants)[0], figures);
  figures[piece.figure] = JSON.stringify({ data: pieces[piece.data].value, layout: pieces[piece.layout].value });
  return "";
}

function apply({ act, name, value }) {
  const input = book.inputs.find((each) => each.name === name);
  if (act === "tab" && Object.hasOwn(book.headers, value)) tab = value;
  else if (act === "tab") notices.push(`This page has no tab “${value}”.`);
  else if (optionValues.has(name) && Object.hasOwn(optionValues.get(name), value)) options.set(name, value);
  else if (input?.values.includes(value)) chosen.set(name, input.values.indexOf(value));
  else if (input) notices.push(`On this page “${name}” runs from ${input.values[0]} to ${input.values.at(-1)}, so “${value}” was left out.`);
  else if (act !== "dismiss") notices.push(`“${name}” is not a control on this page, so it was left out.`);
}

function draw() {
  const figures = {};
  const place = book.inputs.reduce((index, { name, values }) => index * values.length + chosen.get(name), 0);
  const numbers = book.views[place];
  let body = book.reference;
  if (tab === book.tab) {
    const slot = (_, name) => assemble(pieces[numbers[book.inputs.findIndex((each) => each.name === name)]], figures);
    const controls = assemble(book.controls, figures).replace(/<!--slot (.*?)-->/g, slot);
    const results = assemble(numbers.slice(book.inputs.length), figures);
    body = `<div class="rx-sides"><aside class="rx-card rx-controls">${controls}</aside><div class="rx-results rx-stack">${results}</div></div>`;
  }
  const alert = (textContent) => Object.assign(document.createElement("div"), { className: "rx-alert", role: "alert", textContent }).outerHTML;
  const state = book.inputs.map(({ name, values }) => [name, values[chosen.get(name)]]);
  const link = `?${new URLSearchParams([["v", "1"], ["tab", tab], ...state, ...options])}`;
  const html = `${book.headers[tab]}<div class="rx-notices">${notices.map(alert).join("")}</div><div class="rx-body">${body}</div>`;
  view.show({ html, figures, link, title: book.title, linked: true });
}

function send(action) {
  notices = [];
  apply(action);
  draw();
}

const query = new URLSearchParams(location.search);
const dark = query.has("theme") ? query.get("theme") === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
document.body.dataset.jpThemeLight = !dark;
const view = mountView(document.body, { send, loadPlotly: () => (plotly ??= runPackedScript(parcel("plotly"))) });
for (const [name, value] of query) {
  if (name === "tab") apply({ act: "tab", value });
  else if (!["v", "game", "theme"].includes(name)) apply({ act: "set", name, value });
}
draw();
