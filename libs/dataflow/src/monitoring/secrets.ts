import { type DataflowDefinition, type DataflowId, dataflowKey } from '../definition/dataflow-definition';
import { secretsOfDataflow, secretsWithin } from './find-secrets';
import { SecretMask } from './secret-mask';

/** Part of a text, with its secrets masked. */
export interface Excerpt {
  readonly text: string;
  readonly isTruncated: boolean;
}

const HOST = '';

/** What must show in no log, trace, error or endpoint. Data never passes through here: see `SecretTracker`. */
class Secrets {
  /** By DataFlow. Its earlier secrets stay after a reload, since old records may hold them. */
  private readonly byOwner = new Map<string, Set<string>>();
  private current?: SecretMask;

  add(secret: string): void {
    this.hold(HOST, [secret]);
  }

  addFromUrl(url: string): void {
    this.hold(HOST, secretsWithin(url));
  }

  addFromDataflow(dataflow: DataflowId & Pick<DataflowDefinition, 'configurations'>): void {
    this.hold(dataflowKey(dataflow), secretsOfDataflow(dataflow));
  }

  forgetDataflow(dataflow: DataflowId): void {
    if (this.byOwner.delete(dataflowKey(dataflow))) this.current = undefined;
  }

  mask(text: string): string;
  mask(text: string | undefined): string | undefined;
  mask(text: string | undefined): string | undefined {
    this.current ??= new SecretMask([...this.byOwner.values()].flatMap((held) => [...held]));
    return text && this.current.text(text);
  }

  /** For a failure that goes on to a caller or into an error queue. */
  maskError(error: unknown): void {
    if (!(error instanceof Error)) return;
    const message = this.mask(error.message);
    if (message !== error.message)
      Object.defineProperties(error, {
        message: { value: message },
        stack: { value: this.mask(error.stack) },
      });
  }

  /** Masks before it cuts, so that no half of a secret is left. */
  excerpt(text: string, longest: number): Excerpt {
    const masked = this.mask(text);
    // A copy, since a slice would keep the whole text alive.
    return { text: Buffer.from(masked.slice(0, longest)).toString(), isTruncated: masked.length > longest };
  }

  private hold(owner: string, found: Iterable<string>): void {
    const held = this.byOwner.get(owner) ?? new Set();
    const before = held.size;
    for (const secret of found) held.add(secret);
    if (held.size === before) return;
    this.byOwner.set(owner, held);
    this.current = undefined;
  }
}

/** One for the process, as the log is. */
export const secrets = new Secrets();
