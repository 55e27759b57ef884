// Says in words what is pointed at or focused, and lets the arrow keys walk a table.

function explainOnPointing(root, tip) {
  let subject = null;

  function refresh() {
    tip.hidden = !(subject?.isConnected && subject.dataset.says) || subject.matches("td[data-act]") || !!root.querySelector("[data-focus]");
    if (tip.hidden) return;
    tip.textContent = subject.dataset.says;
    const box = subject.getBoundingClientRect();
    const frame = root.getBoundingClientRect();
    const left = box.left - frame.left + (box.width - tip.offsetWidth) / 2;
    const below = box.bottom + tip.offsetHeight + 8 < Math.min(window.innerHeight, frame.bottom);
    tip.style.left = `${Math.max(4, Math.min(left, frame.width - tip.offsetWidth - 4))}px`;
    tip.style.top = `${(below ? box.bottom + 4 : box.top - tip.offsetHeight - 4) - frame.top}px`;
  }

  function point(element) {
    subject = element;
    refresh();
  }

  for (const kind of ["pointerover", "focusin"]) {
    root.addEventListener(kind, ({ target }) => point(target.closest("[data-says]")));
  }
  for (const kind of ["pointerleave", "focusout"]) root.addEventListener(kind, () => point(null));

  const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  root.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (key === "Escape") point(null);
    if (!target.matches("td") || !moves[key]) return;
    event.preventDefault();
    const row = target.closest("table").rows[target.parentElement.rowIndex + moves[key][0]];
    row?.cells[target.cellIndex + moves[key][1]]?.focus();
  });
  return refresh;
}

// On a narrow screen the open tab and the live column may lie outside their boxes.
function revealLiveColumns(root) {
  const tab = root.querySelector('.rx-narrow [role=tab][aria-selected="true"]');
  if (tab && tab !== root.revealedTab) tab.parentElement.scrollLeft = tab.offsetLeft - 100;
  root.revealedTab = tab;
  for (const heading of root.querySelectorAll(".rx-scroll thead .rx-live")) {
    const box = heading.closest(".rx-scroll");
    if (box.scrollWidth > box.clientWidth && box.liveColumn !== heading.cellIndex) {
      box.scrollLeft = heading.offsetLeft - (box.clientWidth - heading.offsetWidth) / 2;
    }
    box.liveColumn = heading.cellIndex;
  }
}
