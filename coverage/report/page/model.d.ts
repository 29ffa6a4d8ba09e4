// The records that `src/html` writes.

/** The index of a file, a line and a column. */
export type Place = [file: number, line: number, column: number];

export type StatusName = "covered" | "partly" | "open" | "justified" | "infeasible" | "unmeasured" | "not-built";

export interface Tally {
  covered: number;
  open: number;
  justified: number;
  infeasible: number;
  unmeasured: number;
  not_built: number;
}

export interface Catalogue {
  title: string;
  tool: string;
  scope: Scope;
  revision: { commit: string; differing: string[] } | null;
  presets: { name: string; title: string; mostComplexity: number | null }[];
  statuses: [StatusName, glyph: string][];
  rowsPerPart: number;
  summary: SummaryLine[];
  resolved: [resolved: number, operations: number];
  files: { path: string; tally: Tally | null; coverage: string | null }[];
  threads: Thread[];
  testThreads: number;
  objects: SharedObject[];
  unshared: number;
  findings: Finding[];
  suppressed: Finding[];
  gaps: Gap[];
  cases: { open: number; sought: number; rows: Case[] };
  runs: Run[];
  tests: string[];
  justifications: Justification[];
  exercised: { exercised: number; predicted: number };
}

export interface Scope {
  paths: string[];
  config: string | null;
  features: string[] | null;
  cfg: string[];
  entry: string | null;
  threads: string[];
  objects: string[];
  per_object: boolean;
  conflicts_only: boolean;
}

export interface SummaryLine {
  name: string;
  criterion: string;
  /** `null` for a kind of edge. */
  requires: string | null;
  tally: Tally;
  coverage: string | null;
  gated: string | null;
  bound: number | null;
  passes: boolean;
}

export interface Thread {
  id: number;
  name: string;
  kind: string;
  instances: string;
  contexts: number;
  runs: string;
  start: Place | null;
  parent: number | null;
  canEnd: boolean;
  programs: number[];
  hasPage: boolean;
}

export interface SharedObject {
  id: number;
  name: string;
  otherNames: string;
  contexts: number;
  kind: string;
  synchronises: boolean;
  traits: string;
  created: Place;
  warning: string | null;
  threads: number;
  places: number;
}

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "note";
  message: string;
  at: Place;
  threads: number[];
  reason: string | null;
}

export interface Gap {
  file: string;
  line: number;
  kind: string;
  reason: string;
}

export interface Case {
  program: string | null;
  steps: number;
  covers: number[];
  reliances: [meaning: string, steps: number][];
}

export interface Run {
  name: string;
  tool: string;
  command: string;
  time: string;
  ending: string;
  isPartial: boolean;
  steered: number | null;
  criteria: string[];
  tests: number;
  unknown: number;
}

export interface Justification {
  file: string;
  line: number;
  class: string;
  author: string;
  reason: string;
  standing: string;
  flag: string | null;
  requirements: number[];
}

export type Ranges = [start: number, end: number][];

export interface Credit {
  runs: number[];
  tests: Ranges;
}

export interface Index {
  sorts: [criterion: string, kind: string][];
  sort: number[];
  status: number[];
  from: number[];
  threadSets: number[][];
  threads: number[];
  joint: Joint[];
  edges: Edge[];
}

export interface Joint {
  number: number;
  to: Place | null;
  objects: number[];
  conflict: boolean;
}

export interface Edge {
  kind: string;
  threads: [from: number, to: number];
  objects: number[];
  infeasible: boolean;
  requirements: number[];
}

export interface Row {
  id: string;
  text: string;
  reason?: string;
  credit?: Credit;
  unreached?: true;
  to?: Place;
}

export interface Figure {
  svg: string;
  legend: string;
  notes: string[];
}

export type Folding = [folded: Figure | null, unfolded: Figure | null];

export interface Sheet {
  map: Figure | null;
  lanes: Folding;
  chart: Folding;
  uses: Use[];
}

export interface Use {
  usage: "acquire" | "send" | "receive" | "signal" | "wait" | "write" | "read";
  at: Place;
  code: string;
  function: string;
  /** Places in the catalogue's list. */
  threads: Ranges;
}

export interface Source {
  language: "java" | "rust";
  text: string;
  lines: [line: number, status: number, requirements: number[]][];
  decisions: Decision[];
}

export interface Decision {
  at: Place;
  text: string;
  conditions: { text: string; requirement: number | null; pair: [number, number] | null }[];
  evaluations: { values: string; verdict: boolean; credit: Credit | null }[];
}

export type Site = [at: Place, code: string, statement: number | null];

export interface Link {
  to: number;
  kind: string;
  name: string;
  object: number | null;
  threads: "within" | "between" | "either";
  givers: Site[];
  takers: Site[];
}

export interface CaseStep {
  thread: string;
  place: [file: string, line: number] | null;
  action: string;
  reliance: string | null;
  covers: number[];
}

/** By their names, without the number that follows some. */
export interface Parts {
  index: Index;
  rows: Row[];
  source: Source;
  program: Sheet;
  thread: Sheet;
  object: Sheet;
  function: { name: string; at: Place; figure: Figure };
  finding: { figure: Figure; help: string; traces: [title: string, { kind: string; message: string; at: Place }[]][] };
  case: { figure: Figure; steps: CaseStep[] };
  coupling: { components: string[]; pairs: [from: number, to: number, control: number, data: number][] };
  links: Link[];
  mutation: import("page/mutation.d.ts").Mutation;
  evidence: {
    hashes: string[];
    functions: [name: string, at: Place, complexity: number][];
    faults: { kind: string; place: string; fault: string }[];
  };
}

export type Child = Node | string | number | false | null | undefined | Child[];

export interface Route {
  /** What follows the page's name. */
  id: string;
  query: URLSearchParams;
}

export interface Page {
  title: string;
  /** The entry of the navigation that it lies under. */
  section: string;
  content: Child;
  /** What to scroll to, in place of the top. */
  target?: HTMLElement | null;
}
