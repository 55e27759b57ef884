// While a control is pointed at or focused, the kernel draws its likeliest next values beforehand,
// so that a move shows at once instead of after a round trip.

const STEPS_AHEAD = [1, -1, 2, -2, 3, -3];
const MOST_OPTIONS_AHEAD = 12;
const THUMB_PX = 16;

// The values that a control may take next, likeliest first. `pointer` is where the mouse is over it.
function nextValues(field, pointer) {
  if (field.type === "checkbox") return [String(!field.checked)];
  if (field.options) {
    const others = [...field.options].filter((each) => !each.disabled && !each.selected);
    return others.slice(0, MOST_OPTIONS_AHEAD).map((each) => each.value);
  }
  const [low, high, now] = [field.min, field.max, field.value].map(Number);
  const places = STEPS_AHEAD.map((step) => now + step);
  if (pointer !== null) {
    const clicked = low + Math.round(pointer * (high - low));
    places.unshift(clicked);
    places.push(clicked + 1, clicked - 1);
  }
  return places.filter((place) => place >= low && place <= high && place !== now).map((place) => fieldValue(field, String(place)));
}

function lookAhead(root, ask) {
  let field = null;
  let pointer = null;
  let views = new Map(); // By value. They hold until anything but this control changes.
  let asked = null;

  for (const kind of ["pointermove", "focusin"]) {
    root.addEventListener(kind, ({ target, offsetX }) => {
      const control = target.closest("label")?.control ?? target;
      if (!control.matches(':is([type=range], [type=checkbox], select)[data-act="set"]:enabled')) return;
      if (control !== field) forget();
      field = control;
      const overTrack = kind === "pointermove" && field.type === "range";
      pointer = overTrack ? (offsetX - THUMB_PX / 2) / (field.clientWidth - THUMB_PX) : null;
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
      if (asked || !field?.isConnected) return null;
      const value = nextValues(field, pointer).find((each) => !views.has(each));
      asked = value === undefined ? null : { act: "ahead", name: field.dataset.name, value, id: freshId() };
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
      if (act !== "set" || name !== field?.dataset.name) return forget();
      const view = views.get(value);
      views.delete(value);
      return view;
    },
  };
}

function freshId() {
  return Math.random().toString(36).slice(2);
}
