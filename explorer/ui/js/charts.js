// Draws figures with plotly.js. Drawing is the slow part of a repaint, so it waits for the
// tables to show, and touches only charts that are in view and out of date.

const [DEFENDER_BLUE, PALER_BLUE] = ["#0072B2", "#3D9BD6"]; // The first is too dim on a dark page.

function unzipped(gzipped) {
  return new Response(new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function runPackedScript(gzipped) {
  const source = new Blob([await unzipped(gzipped).arrayBuffer()], { type: "text/javascript" });
  const script = Object.assign(document.createElement("script"), { src: URL.createObjectURL(source) });
  await new Promise((resolve, reject) => {
    Object.assign(script, { onload: resolve, onerror: reject });
    document.head.append(script);
  });
  URL.revokeObjectURL(script.src);
  return window.Plotly;
}

function themed(figure, ink, grid, paper) {
  const axis = { gridcolor: grid, linecolor: grid, ticks: "", title: { font: { size: 12 } } };
  const font = { color: ink, size: 12, family: "'Segoe UI', 'Helvetica Neue', Arial, sans-serif" };
  const layout = { font, paper_bgcolor: paper, plot_bgcolor: paper, xaxis: axis, yaxis: axis };
  const template = { layout, data: { heatmap: [{ textfont: { color: ink } }] } };
  // Plotly picks a bar's text colour as if the bar were solid.
  const inked = (trace) => (trace.type === "bar" && trace.marker?.opacity < 1 ? { insidetextfont: { color: ink }, ...trace } : trace);
  return { data: figure.data.map(inked), layout: { ...figure.layout, template } };
}

function chartPainter(root, loadPlotly, send) {
  const drawn = new Map(); // Each chart's element, and what it last showed.
  let figures = {};
  const offScreen = new Set(); // The host may leave these figures out, until they are asked for.
  let saving = null;
  let due = false;

  function clicked({ dataset }, point) {
    if (dataset.click) send({ act: dataset.click, value: JSON.stringify(point.customdata ?? [point.x, point.y]) });
  }

  function askForFigures() {
    send({ act: "continue", replaces: true });
  }

  async function paint() {
    const Plotly = drawn.size && (await loadPlotly());
    due = false;
    const style = getComputedStyle(root);
    const colours = ["--rx-ink", "--rx-rule", "--rx-paper"].map((name) => style.getPropertyValue(name));
    const dark = style.colorScheme === "dark";
    const stale = [];
    for (const [element, last] of drawn) {
      const json = figures[element.dataset.figure];
      const size = { width: element.clientWidth, height: element.clientHeight };
      const state = `${colours}${size.width}x${size.height}${json}`;
      if (state === last) continue;
      const inView = !offScreen.has(element.dataset.figure);
      if (inView && json) stale.push({ element, json, size, state });
      else element.classList.add("rx-stale");
      if (inView && !json) askForFigures();
    }
    for (const { element, json, size, state } of stale) {
      const first = !drawn.get(element);
      drawn.set(element, state);
      const { data, layout } = themed(JSON.parse(dark ? json.replaceAll(DEFENDER_BLUE, PALER_BLUE) : json), ...colours);
      Plotly.react(element, data, { ...layout, ...size }, { displayModeBar: false });
      element.classList.remove("rx-stale");
      if (first) element.on("plotly_click", ({ points }) => clicked(element, points[0]));
    }
    root.classList.remove("rx-drawing");
  }

  function schedule() {
    if (due) return;
    due = true;
    root.classList.add("rx-drawing");
    requestAnimationFrame(() => setTimeout(paint));
  }

  function sighted(entries) {
    for (const { target, isIntersecting } of entries) offScreen[isIntersecting ? "delete" : "add"](target.dataset.figure);
    schedule();
  }

  const watchers = [new IntersectionObserver(sighted), new ResizeObserver(schedule)];
  const theme = new MutationObserver(schedule);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });

  function forget(element) {
    if (drawn.get(element)) window.Plotly.purge(element);
    drawn.delete(element);
    offScreen.delete(element.dataset.figure);
    for (const watcher of watchers) watcher.unobserve(element);
  }

  async function save(key, title, format) {
    saving = figures[key] ? null : [key, title, format];
    if (saving) return askForFigures();
    const figure = themed(JSON.parse(figures[key]), "#1c2330", "#e3e6ea", "#ffffff");
    const text = title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    Object.assign(figure.layout, { title: { text }, margin: { l: 70, r: 30, t: 90, b: 60 } });
    await (await loadPlotly()).downloadImage(figure, { format, filename: title, width: 900, height: 560 });
  }

  return {
    show(fresh) {
      const previous = figures;
      figures = fresh;
      for (const element of [...drawn.keys()]) if (!root.contains(element)) forget(element);
      for (const element of root.querySelectorAll("[data-figure]")) {
        const key = element.dataset.figure;
        if (!drawn.has(element)) {
          drawn.set(element, null);
          offScreen.add(key);
          for (const watcher of watchers) watcher.observe(element);
        } else if (previous[key] !== fresh[key]) drawn.set(element, drawn.get(element) && "outdated");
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
