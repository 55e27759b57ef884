// Shows views and turns what the user does into actions. The host carries both.

function fieldValue(field, value = field.value) {
  if (field.type === "checkbox") return String(field.checked);
  return field.dataset.rungs ? field.dataset.rungs.split("\n")[value] : value;
}

function writeAddress(link) {
  const kept = [...new URLSearchParams(location.search)].filter(([name]) => ["theme", "template"].includes(name));
  const [query, fragment] = link.split("#");
  const own = kept.length ? `&${new URLSearchParams(kept)}` : "";
  history.replaceState(null, "", `${location.pathname}${query}${own}${fragment ? `#${fragment}` : ""}`);
}

function mountView(element, { send, loadPlotly }) {
  const make = (className) => Object.assign(document.createElement("div"), { className });
  const [root, banner, page, tip] = ["rx", "rx-alert rx-banner", "rx-page", "rx-tip"].map(make);
  banner.role = "alert";
  banner.hidden = tip.hidden = true;
  root.append(banner, page, tip);
  // JupyterLab would take an arrow or a letter meant for our controls as a command on the cell.
  root.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter"))) event.stopPropagation();
  });
  element.append(root);
  element.style.overflow = "visible"; // Or the controls could not stick in view.

  // Container queries would do this in CSS, but they make every repaint lay the whole page out again.
  const fit = new ResizeObserver(([{ contentRect }]) => {
    requestAnimationFrame(() => fitWidth(contentRect.width));
  });
  function fitWidth(width) {
    root.classList.toggle("rx-medium", width <= 1180);
    root.classList.toggle("rx-narrow", width <= 700);
    revealLiveColumns(root);
  }
  fitWidth(element.clientWidth || window.innerWidth);
  fit.observe(root);

  const refreshTip = explainOnPointing(root, tip);
  const charts = chartPainter(root, loadPlotly, send);
  let link = "";
  let addressTimer = 0;
  let morphing = false;

  function warn(message) {
    banner.textContent = message;
    banner.hidden = !message;
  }

  function sendField(field) {
    field.typed = false;
    send({ act: field.dataset.act, name: field.dataset.name, value: fieldValue(field), replaces: true });
  }

  async function upload(field) {
    const [file] = field.files;
    const most = Number(field.dataset.most);
    field.value = "";
    if (!file) return;
    // A message too large for the socket would vanish without a word, so it is refused here.
    if (file.size > most) {
      warn(`${file.name} is ${(file.size / 1e6).toFixed(1)} MB, past the limit of ${(most / 1e6).toFixed(0)} MB. Nothing was changed.`);
    } else {
      send({ act: field.dataset.act, name: field.dataset.name, value: file.name }, [await file.arrayBuffer()]);
    }
  }

  async function copyLink(button) {
    writeAddress(link);
    // The clipboard is closed to pages served over plain http from another machine.
    const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    if (copied) button.textContent = "Copied";
    else window.prompt("Copy this link:", location.href);
  }

  root.addEventListener("input", ({ target }) => {
    if (!target.dataset.act || target.type === "file") return;
    if (target.type === "range" || "live" in target.dataset) sendField(target);
    else if (target.matches("[type=text], [type=number], textarea")) target.typed = true;
  });
  root.addEventListener("change", ({ target }) => {
    if (morphing || !target.dataset.act || target.type === "range" || "live" in target.dataset) return;
    if (target.type === "file") upload(target);
    else if (!target.dataset.cancelled) sendField(target);
  });
  root.addEventListener("click", ({ target }) => {
    const theme = new URLSearchParams(location.search).get("theme");
    if (theme && target.matches(".rx-home")) target.search = new URLSearchParams({ theme });
    const button = target.closest("button, td[data-act]");
    for (const menu of root.querySelectorAll(".rx-menu[open]")) if (button || !menu.contains(target)) menu.open = false;
    if (!button) return;
    const { act, name, saveChart } = button.dataset;
    if (saveChart) charts.save(saveChart, name, button.value);
    else if ("copyLink" in button.dataset) copyLink(button);
    else if (act) send({ act, name, value: button.value ?? "" });
  });
  root.addEventListener("keydown", ({ target, key }) => {
    if (key === "Enter" && target.matches("td[data-act]")) target.click();
    if (key === "Enter" && target.dataset.escape && !target.typed) sendField(target);
    if (key === "Escape" && target.dataset.escape) {
      target.dataset.cancelled = "true";
      send({ act: target.dataset.escape });
    }
    if (key === "Escape") target.closest(".rx-menu")?.removeAttribute("open");
  });

  return {
    root,
    warn,
    show(view, holdValues = false) {
      const editedCell = document.activeElement?.closest("td");
      morphing = true;
      morph(page, view.parsed ?? parseHtml(view.html), holdValues);
      morphing = false;
      const wantsFocus = page.querySelector("[data-focus]");
      if (wantsFocus && !wantsFocus.hadFocus) {
        wantsFocus.hadFocus = true;
        wantsFocus.focus();
        wantsFocus.select();
      } else if (editedCell && document.activeElement === document.body) editedCell.focus();
      root.classList.toggle("rx-linked", !!view.linked);
      charts.show(view.figures);
      requestAnimationFrame(() => {
        refreshTip();
        revealLiveColumns(root);
      });
      if (view.linked && view.link) {
        link = view.link;
        if (document.title !== view.title) document.title = view.title;
        document.body.classList.toggle("rx-host", true);
        // Browsers ration history changes, and a drag makes dozens a second.
        clearTimeout(addressTimer);
        addressTimer = setTimeout(() => writeAddress(link), 100);
      }
    },
    unseenCharts: charts.unseen,
    close() {
      fit.disconnect();
      charts.close();
    },
  };
}
