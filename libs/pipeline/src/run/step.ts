import type { TableStep } from '../document/table';
import type { DataContext } from './data-context';

/** A compiled node. One that does no I/O returns nothing and costs no promise. It throws to fail the run. */
export interface Step {
  (context: DataContext): void | Promise<void>;
  /** Where the document is a record: the same work for many records at once. */
  readonly overTable?: TableStep;
  /** Of a list of nodes, whose `overTable` is that of the first ones: counts the records that have passed those. */
  readonly countPassed?: (records: number) => void;
  /** The nodes of the list after those, if there are any. */
  readonly rest?: Step;
}

export const doNothing: Step = () => {};
