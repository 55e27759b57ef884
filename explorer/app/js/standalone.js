// Connects the view to situations drawn beforehand. It looks them up, and knows no rule.

import { unzipped } from "./packed.js";
import { mountView } from "./view.js";

/**
 * @typedef {{ option: string, variants: Record<string, number[]> }} Variants
 * @typedef {string | number[] | Variants | { figure: string, data: number, layout: number } | { value: object }} Piece
 * @typedef {object} Book What `standalone_page` wrote.
 * @property {string} title
 * @property {string} tab
 * @property {Record<string, string>} headers
 * @property {string} reference
 * @property {number[]} controls
 * @property {{ name: string, values: string[], start: number }[]} inputs
 * @property {Record<string, string>} options
 * @property {{ name: string, auto: string, setters: string[] } | null} column
 * @property {Record<number, number[]>} views
 */

/** @param {string} id */
function parcel(id) {
  const encoded = document.getElementById(id)?.textContent ?? "";
  return Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0));
}

/** @type {[Book, Piece[]]} */
const [book, pieces] = await unzipped(parcel("book")).json();
const chosen = new Map(book.inputs.map(({ name, start }) => [name, start]));
/** @type {(piece: Piece) => piece is Variants} */
const hasVariants = (piece) => typeof piece === "object" && "option" in piece;
const optionValues = new Map(pieces.filter(hasVariants).map(({ option, variants }) => [option, variants]));
const options = new Map(Object.entries(book.options));
let tab = book.tab;
/** @type {string[]} */
let notices = [];

/** @type {(number: number) => object} */
const stored = (number) => /** @type {{ value: object }} */ (pieces[number]).value;

/** @type {(piece: Piece, figures: View["figures"]) => string} */
function assemble(piece, figures) {
  if (typeof piece === "string") return piece;
  if (Array.isArray(piece)) return piece.map((number) => assemble(pieces[number], figures)).join("");
  if (hasVariants(piece)) {
    const [usual] = Object.values(piece.variants);
    const variant = piece.variants[options.get(piece.option) ?? ""] ?? usual;
    return assemble(variant, figures);
  }
  if ("figure" in piece) {
    figures[piece.figure] = JSON.stringify({ data: stored(piece.data), layout: stored(piece.layout) });
  }
  return "";
}

/** @type {(values: string[]) => string} Such as "1 to 40, 60". */
const listed = (values) =>
  values
    .map((value, at) => (Number(values[at + 1]) - Number(values[at - 1]) === 2 ? "~" : value))
    .join(", ")
    .replace(/(, ~)+,/g, " to");

/** The place of the chosen values among all their combinations. */
function place() {
  let index = 0;
  for (const { name, values } of book.inputs) index = index * values.length + (chosen.get(name) ?? 0);
  return index;
}

function releaseColumn() {
  const input = book.inputs.find((input) => input.name === book.column?.name);
  if (input && book.column) chosen.set(input.name, input.values.indexOf(book.column.auto));
}

/** @param {Action} action */
function apply({ act, name = "", value = "" }) {
  const input = book.inputs.find((input) => input.name === name);
  if (act === "tab" && Object.hasOwn(book.headers, value)) tab = value;
  else if (act === "tab") notices.push(`This page has no tab “${value}”.`);
  else if (Object.hasOwn(optionValues.get(name) ?? {}, value)) options.set(name, value);
  else if (input?.values.includes(value)) chosen.set(name, input.values.indexOf(value));
  else if (input) notices.push(`On this page “${name}” takes ${listed(input.values)}, so “${value}” was left out.`);
  else if (act !== "dismiss") notices.push(`“${name}” is not a control on this page, so it was left out.`);
}

/**
 * The procedure's tab. A view lists each live control's piece, and then the pieces of the results.
 * @param {View["figures"]} figures
 */
function procedureTab(figures) {
  const numbers = book.views[place()];
  const controls = assemble(book.controls, figures).replace(/<!--slot (.*?)-->/g, (_, name) => {
    const index = book.inputs.findIndex((input) => input.name === name);
    return assemble(pieces[numbers[index]], figures);
  });
  const results = assemble(numbers.slice(book.inputs.length), figures);
  const aside = `<aside class="rx-card rx-controls">${controls}</aside>`;
  return `<div class="rx-sides">${aside}<div class="rx-results rx-stack">${results}</div></div>`;
}

/** @param {string} textContent */
function alertHtml(textContent) {
  const box = document.createElement("div");
  return Object.assign(box, { className: "rx-alert", role: "alert", textContent }).outerHTML;
}

function draw() {
  /** @type {View["figures"]} */
  const figures = {};
  const body = tab === book.tab ? procedureTab(figures) : book.reference;
  const state = book.inputs.map(({ name, values }) => [name, values[chosen.get(name) ?? 0]]);
  const link = `?${new URLSearchParams([["v", "1"], ["tab", tab], ...state, ...options])}`;
  const alerts = notices.map(alertHtml).join("");
  const html = `${book.headers[tab]}<div class="rx-notices">${alerts}</div><div class="rx-body">${body}</div>`;
  view.show({ html, figures, link, title: book.title, linked: true });
}

/** @param {Action} action */
function send(action) {
  notices = [];
  apply(action);
  if (!notices.length && book.column?.setters.includes(action.name ?? "")) releaseColumn();
  draw();
}

const view = mountView(document.body, { send, fetchScript: async (name) => parcel(name) });
for (const [name, value] of new URLSearchParams(location.search)) {
  if (name === "tab") apply({ act: "tab", value });
  else if (!["v", "game", "theme"].includes(name)) apply({ act: "set", name, value });
}
// With no control for the column, the page holds a picked one only until something that sets it has moved.
if (!book.views[place()]) releaseColumn();
draw();
