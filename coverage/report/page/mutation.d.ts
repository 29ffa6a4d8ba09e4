// The document of `mutate --format json`, for source.

interface At {
  file: string;
  line: number;
  column: number;
}

export interface Mutation {
  command: string[];
  complete: boolean;
  score: number | null;
  score_without_assertions: number | null;
  total: Group;
  operators: Group[];
  files: Group[];
  observers: { observer: string; label: string; with_assertions: number; without_assertions: number }[];
  assertions: Assertion[];
  unguarded: (At & { function: string; survivors: number })[];
  cost: { repetitions: number; elapsed: Timing; cpu: Timing | null } | null;
  mutants: Mutant[];
  gaps: (At & { reason: string })[];
  legend: Record<string, string>;
  not_offered: Record<string, string>;
  notes: string[];
}

export interface Group {
  name: string;
  generated: number;
  equivalent: number;
  killed: number;
  live: number;
  killed_without_assertions: number;
  unreached: number;
  not_compiled: number;
  not_built: number;
  not_run: number;
  score: number | null;
  score_without_assertions: number | null;
}

export interface Assertion extends At {
  function: string;
  text: string;
  checks: number;
  fired: number;
  first: number;
  only: number;
  expected: boolean;
  side_effect: string | null;
}

export interface Mutant extends At {
  id: string;
  operator: string;
  function: string;
  change: string;
  status: string;
  reason: string | null;
  with_assertions: Sighting | null;
  without_assertions: Sighting | null;
  diff: string;
}

export interface Sighting {
  observer: string;
  assertion?: number;
  later?: number[];
  test?: string;
  detail?: string;
  steered?: boolean;
}

export type Timing = Record<"seconds_without" | "seconds_with" | "overhead_percent", { median: number; least: number; most: number }>;
