// While a slider is pointed at or focused, the kernel draws its next few values beforehand,
// so that a move shows at once instead of after a round trip.

const STEPS_AHEAD = [1, -1, 2, -2, 3, -3];

function lookAhead(root, ask) {
  let slider = null;
  let views = new Map(); // By value. They hold until anything but this slider changes.
  let asked = null;

  for (const kind of ["pointerover", "focusin"]) {
    root.addEventListener(kind, ({ target }) => {
      if (target === slider || !target.matches('[type=range][data-act="set"]:enabled')) return;
      slider = target;
      forget();
      ask();
    });
  }

  function forget() {
    views = new Map();
    asked = null;
  }

  return {
    forget,
    // The next question for the kernel, if there is one.
    wanted() {
      if (asked || !slider?.isConnected) return null;
      const values = STEPS_AHEAD.map((step) => Number(slider.value) + step)
        .filter((place) => place >= slider.min && place <= slider.max)
        .map((place) => fieldValue(slider, String(place)));
      const value = values.find((each) => !views.has(each));
      asked = value === undefined ? null : { act: "ahead", name: slider.dataset.name, value, id: freshId() };
      return asked;
    },
    keep({ answers, view }) {
      if (answers !== asked?.id) return;
      views.set(asked.value, view && { ...view, parsed: parseHtml(view.html) });
      asked = null;
    },
    // The view that an action will lead to, if it is known.
    take({ act, name, value }) {
      if (act === "continue") return null;
      if (act !== "set" || name !== slider?.dataset.name) return forget();
      const view = views.get(value);
      views.delete(value);
      return view;
    },
  };
}

function freshId() {
  return Math.random().toString(36).slice(2);
}
