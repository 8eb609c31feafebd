import { type NodeInfo, parseJson, placeOf, stringifyJson } from '@dataflow-host/pipeline';
import { compareJson } from './compare';
import { isNamed, type KeptKey } from './test-file';

const KEEPERS = ['Once@1', 'Remember@1'];

/** The keys of `Once@1` and `Remember@1` in one test. */
export class StandInKeys {
  private readonly byNode = new Map<NodeInfo, Map<string, string>>();

  constructor(
    nodes: readonly NodeInfo[],
    private readonly given: readonly KeptKey[],
  ) {
    for (const node of nodes) if (KEEPERS.includes(node.type)) this.byNode.set(node, new Map());
    for (const kept of given) this.keysFor(kept)?.set(kept.key, stringifyJson(kept.value));
  }

  of(node: NodeInfo): Map<string, string> {
    return this.byNode.get(node) ?? new Map<string, string>();
  }

  /** One line for each key that names no node, or that is not as expected after the run. */
  compare(expected: readonly KeptKey[]): string[] {
    const strays = [...this.given, ...expected].filter((kept) => !this.keysFor(kept));
    if (strays.length > 0)
      return strays.map(
        (kept) => `The key in line ${placeOf(kept).line} must name one Once@1 or Remember@1 as its 'node'`,
      );
    return expected.flatMap((kept) =>
      compareJson(`key ${kept.key}`, kept.value, parseJson(this.keysFor(kept)!.get(kept.key) ?? 'null')),
    );
  }

  private keysFor({ node: name }: KeptKey): Map<string, string> | undefined {
    const fitting = [...this.byNode].filter(([node]) => !name || isNamed(node, name));
    return fitting.length === 1 ? fitting[0]![1] : undefined;
  }
}
