/** Something the user did. One that `replaces` takes the place of a waiting one from the same control. */
interface Action {
  act: string;
  name?: string;
  value?: string;
  replaces?: boolean;
}

/** One drawing of the page, from `Dashboard.view`. */
interface View {
  html: string;
  parsed?: DocumentFragment;
  figures: Record<string, string>;
  link?: string;
  history?: string | null;
  title?: string;
  linked?: boolean;
  wants?: "continue" | "link" | null;
  answers?: string;
}

/** What carries a view's actions: a kernel, or a page with no server. */
interface Host {
  send(action: Action, buffers?: ArrayBuffer[]): void;
  fetchScript(name: string): Promise<BufferSource>;
}

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
type Trace = { type: string; marker?: { opacity?: number }; meta?: string };
type Figure = { data: Trace[]; layout: Layout };
type Layout = {
  shapes?: { name?: string }[];
  meta?: { needs?: { width?: number; height?: number } };
  [setting: string]: unknown;
};
type Printing = { title: string; caption: string; millimetres: number };
type Point = { x: unknown; y: unknown; customdata?: unknown };
type PlotElement = HTMLElement & { on(event: string, listener: (event: { points: Point[] }) => void): void };

interface Plotly {
  react(element: HTMLElement, data: Trace[], layout: object, config: object): void;
  purge(element: HTMLElement): void;
  toImage(figure: Figure, options: object): Promise<string>;
}

type CodeMirror = typeof import("./codemirror.js");

/** What may complete, each with a few words about it. */
type Vocabulary = Record<"names" | "fields" | "words", Record<string, string>>;

/** What the Rules editor shows, from `workbench/editor.py`. Lines count from 1. */
interface Sheet {
  name: string;
  label: string;
  text: string;
  readOnly: boolean;
  values: [line: number, shown: string, whole: string][];
  mistakes: [line: number, start: number, end: number, cause: string][];
  vocabulary: Vocabulary;
}

interface Window {
  Plotly: Plotly;
  ruleExplorerScripts?: Record<string, Promise<void>>;
  ruleExplorerCodeMirror?: CodeMirror;
}

/** What a full page hands its worker. `item` is the gallery's card that was chosen, if any. */
interface WorkerStart {
  parcels: Record<string, string>;
  contents: string;
  item: string;
  link: string;
}

interface SolverStart {
  highs: string;
  program: string;
  seconds: number;
}

/** What the worker tells the page. `view` and `message` are JSON. */
interface WorkerReport {
  progress?: number;
  view?: string;
  message?: string;
  buffers?: BufferSource[];
  answer?: string;
  failure?: string;
}
