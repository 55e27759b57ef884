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

/** @param {string} text */
const indentation = (text) => text.length - text.trimStart().length;

/**
 * How far in the `if` stands that an `else` on some line would belong to; or null if there is none.
 * @param {import("@codemirror/state").Text} doc
 * @param {number} number
 */
function levelOfIf(doc, number) {
  let deepest = indentation(doc.line(number).text);
  for (let above = number - 1; above > 0; above--) {
    const { text } = doc.line(above);
    const level = indentation(text);
    if (level > deepest || /^\s*(#|$)/.test(text)) continue;
    if (/^\s*(if|elif)\b/.test(text)) return level;
    deepest = level - 1;
  }
  return null;
}

/**
 * As `else:` or `elif ` is typed, moves it level with its `if`.
 * @param {import("@codemirror/state").Transaction} typing
 */
function alignElse(typing) {
  if (!typing.docChanged || !typing.isUserEvent("input.type")) return typing;
  const cursor = typing.newSelection.main.head;
  const line = typing.newDoc.lineAt(cursor);
  if (!/^\s+(else ?:|else if |elif[ (])$/.test(line.text.slice(0, cursor - line.from))) return typing;
  const level = levelOfIf(typing.newDoc, line.number);
  if (level === null) return typing;
  const changes = { from: line.from + level, to: line.from + indentation(line.text) };
  return [typing, { changes, sequential: true }];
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
    cm.EditorState.transactionFilter.of(alignElse),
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
