import { Logger } from '@nestjs/common';
import type { Place } from '../yaml/problems';
import type { NodeTraits } from './node-traits';
import { noRecords } from './record-ledger';

/** Something that only one node of a host can have. */
export interface Claim {
  /** Such as `The port 20000`. */
  readonly subject: string;
  /** Claims for different addresses do not collide. Without one, it holds for all. */
  readonly address?: string;
}

/** One use of a node in a pipeline: what it is, and how it has fared. */
export class NodeInfo {
  readonly type: string;
  readonly counts = noRecords();
  readonly children: NodeInfo[] = [];
  readonly claims: Claim[] = [];
  /** The names of the configurations that it has read. A reload swaps it only if one of these changed. */
  readonly configurationsRead = new Set<string>();
  readonly logger: Logger;
  /** What releases the node's files and connections. */
  readonly closers: (() => Promise<void> | void)[] = [];
  /** By subject, such as a file's name: what needs a person, although the node goes on working. */
  readonly problems = new Map<string, string>();
  /** Why the node's source or destination cannot be reached, while that is so. */
  outage?: string;

  /** @param id The node's position, such as `2.1` for the first node within the second, or `trigger 1`. */
  constructor(
    readonly definition: NodeTraits,
    readonly id: string,
    readonly description: string | undefined,
    readonly place: Place,
    pipelineName: string,
  ) {
    this.type = definition.type;
    this.logger = new Logger(pipelineName);
  }

  get label(): string {
    return this.description ? `${this.type} (${this.description})` : this.type;
  }

  /** Shows an outage in the health report, or ends it. Only changes are logged. */
  reportOutage(reason: string | undefined): void {
    if (reason === this.outage) return;
    this.outage = reason;
    if (reason === undefined) this.logger.log(`${this.label} works again`);
    else this.logger.warn(`${this.label} is paused and keeps trying: ${reason}`);
  }

  /** This node and all within it, in written order. */
  flatten(): NodeInfo[] {
    return [this, ...this.children.flatMap((child) => child.flatten())];
  }
}
