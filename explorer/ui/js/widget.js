// Connects the view to the kernel.

const PATIENCE_MS = 12000;
const FADE_MS = 300;
const PING_MS = 5000;
const LOST =
  "This page has lost its connection, so its figures no longer follow the controls. Reload it: your situation is kept in the address.";

function download(filename, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function render({ model, el }) {
  const queue = []; // One action is in flight at a time, so a drag builds no backlog.
  let inFlight = null;
  let lastAnswered = null;
  let unansweredPings = 0;
  let foreseen = false; // The view on show is ahead of the kernel's answers.
  let fading = 0;
  let linked = false;
  let receivePlotly = null;

  function post(message, buffers = []) {
    try {
      model.send(message, undefined, buffers);
    } catch (error) {
      // Voila hangs up as soon as a reload begins. If the page stays after all, the pulse reports the silence.
      if (error.message !== "Cannot send") throw error;
    }
  }

  // One copy serves every explorer on the page.
  function loadPlotly() {
    window.ruleExplorerPlotly ??= new Promise((resolve) => {
      receivePlotly = (packed) => resolve(runPackedScript(packed));
      post({ act: "plotly" });
    });
    return window.ruleExplorerPlotly;
  }

  function pump() {
    if (!inFlight && queue.length) {
      const [action, buffers] = queue.shift();
      inFlight = { ...action, unseen: view.unseenCharts(), id: freshId() };
      post(inFlight, buffers);
    }
    const question = !inFlight && ahead.wanted();
    if (question) post({ ...question, unseen: view.unseenCharts() });
    const waiting = (!!inFlight && inFlight.act !== "continue") || queue.some(([{ act }]) => act !== "continue");
    view.root.classList.toggle("rx-waiting", waiting);
    // Fading restyles the whole page, which a prompt answer should not have to wait for.
    if (waiting && !foreseen) fading ||= setTimeout(() => view.root.classList.add("rx-slow"), FADE_MS);
  }

  function send(action, buffers = []) {
    const [last] = queue.at(-1) ?? [];
    if (action.replaces && last?.act === action.act && last.name === action.name) queue.pop();
    queue.push([action, buffers]);
    if (!view.root.classList.contains("rx-lost")) view.warn("");
    const known = ahead.take(action);
    if (action.act !== "continue") foreseen = !!known;
    if (!known) return pump();
    view.show(known, true);
    // The kernel is told once the table is painted, so that the two do not compete for the processor.
    view.root.classList.add("rx-waiting");
    requestAnimationFrame(() => setTimeout(pump));
  }

  function heard() {
    unansweredPings = 0;
    if (view.root.classList.contains("rx-lost")) view.warn("");
    view.root.classList.remove("rx-lost");
  }

  function show() {
    const fresh = JSON.parse(model.get("_view"));
    linked = fresh.linked;
    heard();
    if (fresh.answers === inFlight?.id) [lastAnswered, inFlight] = [inFlight.id, null];
    else ahead.forget(); // Python, or another view of this widget, has changed something.
    clearTimeout(fading);
    fading = 0;
    view.root.classList.remove("rx-slow");
    const behind = !!inFlight || queue.length > 0;
    if (!(behind && foreseen)) view.show(fresh, behind);
    if (!behind) {
      foreseen = false;
      if (fresh.wants === "continue") queue.push([{ act: "continue" }, []]);
      if (fresh.wants === "link") queue.push([{ act: "open", value: location.search + location.hash }, []]);
    }
    pump();
  }

  function receive(message, buffers) {
    heard();
    if (message.kind === "plotly") {
      receivePlotly?.(buffers[0]);
      receivePlotly = null;
    }
    if (message.kind === "ahead") {
      ahead.keep(message);
      pump();
    }
    // The view that answers an action may be applied just before or just after its download arrives.
    if (message.kind === "download" && [lastAnswered, inFlight?.id].includes(message.answers)) {
      download(message.filename, buffers[0]);
    }
  }

  // In a notebook, silence only means that a cell is running, and JupyterLab reports a dead kernel itself.
  const pulse = setInterval(() => {
    if (!linked) return;
    if (unansweredPings * PING_MS >= PATIENCE_MS) {
      view.root.classList.add("rx-lost");
      view.warn(LOST);
    }
    unansweredPings += 1;
    post({ act: "ping" });
  }, PING_MS);

  const view = mountView(el, { send, loadPlotly });
  const ahead = lookAhead(view.root, pump);
  model.on("change:_view", show);
  model.on("msg:custom", receive);
  show();
  return () => {
    clearInterval(pulse);
    view.close();
    if (receivePlotly) window.ruleExplorerPlotly = null;
  };
}

export default { render };
