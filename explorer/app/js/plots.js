// Draws figures with plotly.js. Drawing is the slow part of a repaint, so it waits for the
// tables to show, and touches only plots that are in view and out of date.

import { download, findAll } from "./dom.js";
import { loadScript } from "./packed.js";
import { picture } from "./pictures.js";

const LEADING_PX = 2; // The blank above and below a line of text.
const DEFENDER_BLUE = "#0072B2"; // Too dim on a dark page.
const PALER_BLUE = "#3D9BD6";
const PRINTED_COLOURS = ["#1c2330", "#cfd3d8", "#ffffff"];

/**
 * @param {Figure} figure
 * @param {string[]} colours
 * @returns {Figure}
 */
function themed(figure, [ink, grid, paper]) {
  const axis = { gridcolor: grid, linecolor: grid, ticks: "", title: { font: { size: 12 } } };
  const font = { color: ink, size: 12, family: "'Segoe UI', 'Helvetica Neue', Arial, sans-serif" };
  const layout = { font, paper_bgcolor: paper, plot_bgcolor: paper, xaxis: axis, yaxis: axis };
  // Plotly would shrink a label to fit its bar, however small that is.
  const template = { layout, data: { heatmap: [{ textfont: { color: ink } }], bar: [{ constraintext: "none" }] } };
  // It also picks a bar's text colour as if the bar were solid.
  const data = figure.data.map((trace) =>
    trace.type === "bar" && (trace.marker?.opacity ?? 1) < 1 ? { insidetextfont: { color: ink }, ...trace } : trace,
  );
  return { data, layout: { ...figure.layout, template } };
}

/** @type {(one: DOMRect, other: DOMRect) => boolean} */
function overlap(one, other) {
  const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return across > 1 && down > LEADING_PX;
}

/**
 * Where bars are too narrow for their figures, those go without the per cent sign, which the axis has.
 * @param {HTMLElement} element
 */
function shortenCrowdedLabels(element) {
  const labels = findAll(element, ".bartext-outside");
  if (!labels.length) return;
  const boxes = labels.map((label) => label.getBoundingClientRect());
  const bars = findAll(element, ".bars .point > path").map((bar) => bar.getBoundingClientRect());
  const others = [...boxes, ...bars];
  const crowded = boxes.some((box) => others.some((other) => other !== box && overlap(box, other)));
  if (!crowded) return;
  for (const label of labels) {
    const firstLine = label.firstElementChild ?? label;
    firstLine.textContent = firstLine.textContent?.replace(/%$/, "") ?? "";
  }
}

/**
 * Where the figures on bars or squares would overprint, the larger is kept. Pointing still gives the others.
 * @param {HTMLElement} element
 */
function hideCrowdedLabels(element) {
  const labels = findAll(element, ".bartext, .heatmap-label text").map((label) => ({
    label,
    box: label.getBoundingClientRect(),
    size: Number.parseFloat(label.textContent ?? "") || 0,
  }));
  labels.sort((one, other) => other.size - one.size);
  /** @type {DOMRect[]} */
  const taken = [];
  for (const { label, box } of labels) {
    const crowded = taken.some((other) => overlap(box, other));
    label.style.visibility = crowded ? "hidden" : "";
    if (!crowded) taken.push(box);
  }
}

/**
 * How the Export menu has a chart printed. Null, with the reason shown, if its width is not allowed.
 * @param {HTMLElement} root
 * @param {string} key
 * @returns {Printing | null}
 */
function printingOf(root, key) {
  const row = findAll(root, "[data-caption]").find((candidate) => candidate.dataset.captionOf === key);
  const [width, withCaption] = /** @type {HTMLInputElement[]} */ (findAll(root, "[data-printing]"));
  if (!width.checkValidity()) {
    width.closest("details")?.setAttribute("open", "");
    width.reportValidity();
    return null;
  }
  const { title = "", caption = "" } = row?.dataset ?? {};
  return { title, caption: withCaption.checked ? caption : "", millimetres: width.valueAsNumber };
}

/**
 * @param {HTMLElement} root
 * @param {Host} host
 */
export function plotPainter(root, host) {
  /** @type {Map<PlotElement, string | null>} Each plot's element, and what it last showed. */
  const drawn = new Map();
  /** @type {View["figures"]} */
  let figures = {};
  /** @type {Set<string>} The host may leave these figures out, until they are asked for. */
  const offScreen = new Set();
  /** @type {[key: string, filename: string, format: string] | null} */
  let saving = null;
  let due = false;

  /** @type {(element: Element) => string} */
  const keyOf = (element) => element.getAttribute("data-figure") ?? "";
  const askForFigures = () => host.send({ act: "continue", replaces: true });

  /**
   * @param {PlotElement} element
   * @param {Figure} figure
   * @param {{ width: number, height: number }} size
   */
  function draw(element, { data, layout }, size) {
    // Plotly never gives a label back to a point whose label was once empty.
    for (const blank of findAll(element, ".textpoint:empty")) blank.remove();
    const first = !element.on;
    window.Plotly.react(element, data, { ...layout, ...size }, { displayModeBar: false });
    shortenCrowdedLabels(element);
    hideCrowdedLabels(element);
    element.classList.remove("rx-stale");
    const act = element.dataset.click;
    if (!first || !act) return;
    element.on("plotly_click", ({ points: [point] }) => {
      host.send({ act, value: JSON.stringify(point.customdata ?? [point.x, point.y]) });
    });
  }

  async function paint() {
    if (drawn.size) await loadScript("plotly", host);
    due = false;
    const style = getComputedStyle(root);
    const colours = ["--rx-ink", "--rx-rule", "--rx-paper"].map((name) => style.getPropertyValue(name));
    const dark = style.colorScheme === "dark";
    const stale = [];
    for (const [element, last] of drawn) {
      const json = figures[keyOf(element)];
      const size = { width: element.clientWidth, height: element.clientHeight };
      const state = `${colours}${size.width}x${size.height}${json}`;
      if (state === last) continue;
      const inView = !offScreen.has(keyOf(element));
      if (inView && json) stale.push({ element, json, size, state });
      else element.classList.add("rx-stale");
      if (inView && !json) askForFigures();
    }
    for (const { element, json, size, state } of stale) {
      drawn.set(element, state);
      const figure = JSON.parse(dark ? json.replaceAll(DEFENDER_BLUE, PALER_BLUE) : json);
      draw(element, themed(figure, colours), size);
    }
    root.classList.remove("rx-drawing");
  }

  function schedule() {
    if (due) return;
    due = true;
    root.classList.add("rx-drawing");
    requestAnimationFrame(() => setTimeout(paint));
  }

  /** @param {IntersectionObserverEntry[]} entries */
  function sighted(entries) {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) offScreen.delete(keyOf(target));
      else offScreen.add(keyOf(target));
    }
    schedule();
  }

  const watchers = [new IntersectionObserver(sighted), new ResizeObserver(schedule)];
  const theme = new MutationObserver(schedule);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  theme.observe(document.documentElement, { attributeFilter: ["data-rx-theme"] });

  /** @param {PlotElement} element */
  function forget(element) {
    if (drawn.get(element)) window.Plotly.purge(element);
    drawn.delete(element);
    offScreen.delete(keyOf(element));
    for (const watcher of watchers) watcher.unobserve(element);
  }

  /** @type {(key: string, filename: string, format: string) => Promise<void>} */
  async function save(key, filename, format) {
    saving = figures[key] ? null : [key, filename, format];
    if (saving) return askForFigures();
    const figure = themed(JSON.parse(figures[key]), PRINTED_COLOURS);
    const printing = printingOf(root, key);
    if (!printing) return;
    await loadScript("plotly", host);
    download(`${filename}.${format}`, await picture(figure, format, printing));
  }

  return {
    /** @param {View["figures"]} fresh */
    show(fresh) {
      const previous = figures;
      figures = fresh;
      for (const element of [...drawn.keys()]) {
        if (!root.contains(element)) forget(element);
      }
      for (const element of /** @type {PlotElement[]} */ (findAll(root, "[data-figure]"))) {
        const key = keyOf(element);
        if (!drawn.has(element)) {
          drawn.set(element, null);
          offScreen.add(key);
          for (const watcher of watchers) watcher.observe(element);
        } else if (previous[key] !== fresh[key] && drawn.get(element)) {
          drawn.set(element, "outdated");
        }
      }
      if (saving && fresh[saving[0]]) save(...saving);
      schedule();
    },
    save,
    unseen: () => [...offScreen].filter((key) => key !== saving?.[0]),
    close() {
      [...drawn.keys()].forEach(forget);
      for (const watcher of [...watchers, theme]) watcher.disconnect();
    },
  };
}
