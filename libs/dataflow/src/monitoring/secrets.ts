import type { Json } from '@dataflow-host/pipeline';
import type { DataflowDefinition } from '../definition/dataflow-definition';
import { secretsIn, secretsWithin } from './find-secrets';
import { SecretMask } from './secret-mask';

/** Part of a text, with its secrets masked. */
export interface Excerpt {
  readonly text: string;
  readonly isTruncated: boolean;
}

/** What must show in no log, trace or endpoint. Secrets are kept after a reload, since old records may hold them. */
class Secrets {
  private readonly all = new SecretMask();
  private readonly inDocuments = new SecretMask();
  private readonly seen = new WeakSet<DataflowDefinition>();

  add(secret: string): void {
    this.all.add([secret]);
  }

  addFromUrl(url: string): void {
    this.all.add(secretsWithin(url));
  }

  addFromDataflow(dataflow: DataflowDefinition): void {
    if (this.seen.has(dataflow)) return;
    this.seen.add(dataflow);
    const found = [...dataflow.configurations.values()].flatMap((yaml) => secretsIn(yaml));
    this.all.add(found);
    const nodes = dataflow.pipelines.flatMap(({ compiled }) => compiled?.allNodes ?? []);
    if (nodes.some(({ definition }) => definition.revealsConfigurations)) this.inDocuments.add(found);
  }

  mask(text: string): string;
  mask(text: string | undefined): string | undefined;
  mask(text: string | undefined): string | undefined {
    return text && this.all.text(text);
  }

  /**
   * For a document that is a caller's result. Only secrets that a node can have put there are masked: data
   * that happens to equal some other password must come through unchanged.
   */
  maskResult(document: Json): Json {
    return this.inDocuments.document(document);
  }

  /** Masks before it cuts, so that no half of a secret is left. */
  excerpt(text: string, longest: number): Excerpt {
    const masked = this.mask(text);
    // A copy, since a slice would keep the whole text alive.
    return { text: Buffer.from(masked.slice(0, longest)).toString(), isTruncated: masked.length > longest };
  }
}

/** One for the process, as the log is. */
export const secrets = new Secrets();
