// What the Rules editor knows of formulas: their colours, their indentation, and the names that complete.

const KEYWORDS = "if elif else for in while break def return pass and or not True False".split(" ");
const NAME = /[\p{L}_][\p{L}\p{N}_]*/u;
const INDENT = 4;

/** @param {import("@codemirror/language").StringStream} stream */
function token(stream) {
  if (stream.match(/^#.*/)) return stream.current().startsWith("## ") ? "heading" : "comment";
  if (stream.match(/^("[^"]*"?|'[^']*'?)/)) return "string";
  if (stream.match(/^\d[\d.]*/)) return "number";
  if (stream.match(NAME)) return KEYWORDS.includes(stream.current()) ? "keyword" : null;
  stream.next();
  return null;
}

/**
 * After a dot, fields; in quotes, words; in a comment, nothing; elsewhere, names.
 * @param {import("@codemirror/autocomplete").CompletionContext} context
 * @param {Vocabulary} known
 */
function complete(context, known) {
  const line = context.state.doc.lineAt(context.pos);
  const code = line.text.slice(0, context.pos - line.from).replace(/"[^"]*"|'[^']*'/g, "");
  const [, sign, begun = ""] = code.match(/^[^#"']*(["'])(.*)$/) ?? code.match(/(\.?)([\p{L}\p{N}_]*)$/u) ?? [];
  if (/^[^"']*#(?!.*\{[^}]*$)/.test(code) || /^\d/.test(begun) || !(sign || begun || context.explicit)) return null;
  const offered = sign === "." ? known.fields : sign ? known.words : known.names;
  const options = Object.entries(offered).map(([label, detail]) => ({ label, detail }));
  if (!sign) options.push(...KEYWORDS.map((label) => ({ label, detail: "" })));
  return { from: context.pos - begun.length, options: options.filter(({ label }) => label !== begun) };
}

/**
 * @param {CodeMirror} cm
 * @param {() => Vocabulary} vocabulary
 */
export function formulas(cm, vocabulary) {
  /** @param {import("@codemirror/view").EditorView} view */
  function takeCompletion(view) {
    if (!cm.selectedCompletion(view.state)) cm.moveCompletionSelection(true)(view);
    return cm.acceptCompletion(view);
  }

  return [
    cm.StreamLanguage.define({ token, languageData: { commentTokens: { line: "#" } } }),
    cm.syntaxHighlighting(cm.classHighlighter),
    cm.bracketMatching(),
    cm.indentUnit.of(" ".repeat(INDENT)),
    cm.indentService.of((context, at) => {
      const above = context.lineAt(at, -1);
      return context.lineIndent(above.from, -1) + (/^[^#]*:\s*(#.*)?$/.test(above.text) ? INDENT : 0);
    }),
    // Nothing is chosen until the user chooses, so that Enter at the end of a name starts a new line.
    cm.autocompletion({
      override: [(context) => complete(context, vocabulary())],
      selectOnOpen: false,
      icons: false,
      interactionDelay: 0,
    }),
    cm.Prec.high(cm.keymap.of([{ key: "Tab", run: takeCompletion }])),
    cm.keymap.of([...cm.defaultKeymap, cm.indentWithTab]),
  ];
}
