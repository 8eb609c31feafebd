import type { NodeInfo } from './node-info';
import type { Json } from '../document/json';
import type { DataContext } from './data-context';

export type Round = (index: number) => void | Promise<void>;

/** What a node would have done if the run were no dry run, such as `{ method: 'POST', url }`. */
export type Intent = Readonly<Record<string, Json | number | undefined>>;

/** Follows one run step by step. All but `enter` concern the node that was entered last. */
export interface RunDebugger {
  /** Returns what to call when the node has ended. */
  enter(node: NodeInfo, context: DataContext): (error?: unknown) => void;
  /** Wraps the rounds of the node's loop. */
  rounds(round: Round): Round;
  withheld(intent: Intent): void;
  logged(level: 'Debug' | 'Information' | 'Warning' | 'Error', message: string): void;
}
