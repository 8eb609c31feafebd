export interface BenchOptions {
  /** Short warm-up and few rounds: for tuning, not for figures to quote. */
  quick: boolean;
  /** Whether `--only` asks for this case of the suite. */
  wants(caseName: string): boolean;
}

/** One line of a table, from column heading to cell. Null is printed as a dash. */
export type Row = Record<string, string | number | null>;

export interface Suite {
  name: string;
  title: string;
  /** The names that `--only` accepts besides the suite's own. */
  cases: string[];
  /** Throws if an output is wrong. */
  run(options: BenchOptions): Promise<Row[]>;
}
