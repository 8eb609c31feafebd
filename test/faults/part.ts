import type { Row } from '../bench/suite';

export interface Findings {
  rows: Row[];
  /** Any of these fails the run. */
  violations: string[];
}

export interface Part {
  name: string;
  title: string;
  /** `scale` is the share of the full counts to run. */
  run(options: { seed: number; scale: number }): Promise<Findings>;
}
