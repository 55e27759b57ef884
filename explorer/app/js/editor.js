// The Rules editor. It keeps no history of its own: what is typed goes to the kernel, whose Undo covers it.

import { find } from "./dom.js";
import { formulas } from "./language.js";
import { loadScript } from "./packed.js";

const PAUSE_MS = 300;

/**
 * The one stretch in which two texts differ, so that the cursor stays where it is.
 * @param {string} old
 * @param {string} fresh
 */
function difference(old, fresh) {
  let [from, kept] = [0, 0];
  const shorter = Math.min(old.length, fresh.length);
  while (from < shorter && old[from] === fresh[from]) from++;
  while (kept < shorter - from && old.at(-1 - kept) === fresh.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: fresh.slice(from, fresh.length - kept) };
}

/**
 * @param {CodeMirror} cm
 * @param {HTMLElement} root
 * @param {HTMLElement} element
 * @param {Host["send"]} send
 */
function mount(cm, root, element, send) {
  /** @type {() => Sheet} */
  const read = () => JSON.parse(element.dataset.editor ?? "");
  let sheet = read();
  let pause = 0;
  let syncing = false;
  let mistaken = false;
  /** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
  const setValues = cm.StateEffect.define();
  const values = cm.StateField.define({
    create: () => cm.Decoration.none,
    update: (shown, { effects, changes }) => effects.find((each) => each.is(setValues))?.value ?? shown.map(changes),
    provide: (field) => cm.EditorView.decorations.from(field),
  });

  class Value extends cm.WidgetType {
    /** @param {string[]} texts What is shown, and all of it. */
    constructor(texts) {
      super();
      this.texts = texts;
    }
    toDOM() {
      const [textContent, title] = this.texts;
      return Object.assign(document.createElement("span"), { className: "rx-value", textContent, title });
    }
  }

  function flush() {
    if (!pause) return;
    clearTimeout(pause);
    pause = 0;
    send({ act: "write", name: sheet.name, value: view.state.doc.toString(), replaces: true });
  }

  /** @param {import("@codemirror/view").ViewUpdate} update */
  function typed({ docChanged }) {
    if (!docChanged || syncing) return;
    root.classList.add("rx-typing");
    clearTimeout(pause);
    pause = setTimeout(flush, PAUSE_MS);
  }

  const view = new cm.EditorView({
    parent: element,
    doc: sheet.text,
    extensions: [
      cm.lineNumbers(),
      cm.EditorView.lineWrapping,
      cm.EditorState.readOnly.of(sheet.readOnly),
      cm.EditorView.contentAttributes.of({ "aria-label": sheet.label }),
      cm.EditorView.updateListener.of(typed),
      // Whatever was typed must reach the kernel before an Undo or a click does.
      cm.EditorView.domEventObservers({ blur: flush, keydown: (event) => (event.ctrlKey || event.metaKey) && flush() }),
      formulas(cm, () => sheet.vocabulary),
      values,
    ],
  });

  /** @param {boolean} behind Whether the kernel has yet to answer something. */
  function show(behind) {
    if (behind || pause) return;
    root.classList.remove("rx-typing");
    sheet = read();
    if (view.state.doc.toString() !== sheet.text) {
      const changes = difference(view.state.doc.toString(), sheet.text);
      syncing = true;
      view.dispatch({
        changes,
        selection: { anchor: changes.from + changes.insert.length },
        scrollIntoView: view.hasFocus,
      });
      syncing = false;
    }
    const { doc } = view.state;
    /** @type {(number: number) => import("@codemirror/state").Line} */
    const line = (number) => doc.line(Math.min(number, doc.lines));
    const shown = sheet.values.map(([number, ...texts]) =>
      cm.Decoration.widget({ widget: new Value(texts), side: 1 }).range(line(number).to),
    );
    const mistakes = sheet.mistakes.map(([number, start, end, message]) => {
      const { from, to } = line(number);
      shown.push(cm.Decoration.line({ class: "rx-mistaken" }).range(from));
      const span = { from: Math.min(from + start, to), to: Math.min(from + Math.max(start, end), to) };
      return { ...span, message, severity: /** @type {const} */ ("error") };
    });
    view.dispatch(cm.setDiagnostics(view.state, mistakes), { effects: setValues.of(cm.Decoration.set(shown, true)) });
    // A mistake that was made elsewhere, as by removing an input, may be out of sight.
    if (mistakes.length && !mistaken && !view.hasFocus) {
      view.scrollDOM.scrollTop = view.lineBlockAt(mistakes[0].from).top - view.scrollDOM.clientHeight / 2;
    }
    mistaken = mistakes.length > 0;
  }

  return { element, show, close: () => view.destroy() };
}

/**
 * Brings the page's editor, if it has one, into line with each view. CodeMirror is fetched only then.
 * @param {HTMLElement} root
 * @param {Host} host
 */
export function rulesEditor(root, host) {
  /** @type {ReturnType<typeof mount> | null} */
  let editor = null;
  let behind = false;

  function show() {
    const element = find(root, "[data-editor]");
    if (editor && editor.element !== element) {
      editor.close();
      editor = null;
      root.classList.remove("rx-typing");
    }
    if (!element) return;
    if (!window.ruleExplorerCodeMirror) return void loadScript("codemirror", host).then(show);
    editor ??= mount(window.ruleExplorerCodeMirror, root, element, host.send);
    editor.show(behind);
  }

  return {
    /** @param {boolean} unanswered */
    show(unanswered) {
      behind = unanswered;
      show();
    },
    close: () => editor?.close(),
  };
}
