import {
  describeYaml,
  isNull,
  memberOf,
  parseYaml,
  type Problems,
  textOf,
  type Yaml,
  type YamlMap,
} from '@dataflow-host/pipeline';
import { itemsOf, mapOf, type Member, membersOf } from './yaml-parts';

/** What OctoMesh calls the text, and so what messages call it. */
export const SETTINGS_FILE = 'adapterConfiguration';

const START = { file: SETTINGS_FILE, line: 1, column: 1 };
const SHAPES = { pipelines: 'list', configurations: 'map' } as const;

export const rtIdIn = (yaml: Yaml): string | undefined =>
  textOf(memberOf(yaml, 'rtId'))?.trim().toLowerCase();

/** What the settings say about one DataFlow. */
export interface DataflowSettings {
  /** As in a DataFlow file. Its `pipelines` and `configurations` are to be replaced with those below. */
  readonly file: YamlMap;
  readonly configurations: readonly Member[];
  /** The entries of the parts that name this DataFlow. */
  readonly ownEntries: readonly YamlMap[];
  /** Those of parts that name none. They may belong to any DataFlow. */
  readonly commonEntries: readonly YamlMap[];
}

/**
 * The free text of an adapter entity: a DataFlow file without definitions, or a list of them. A part without an
 * `rtId` holds for every DataFlow.
 */
export class AdapterSettingsText {
  private readonly parts: YamlMap[];

  constructor(
    text: string,
    private readonly tenantId: string,
    private readonly problems: Problems,
  ) {
    const yaml = /^\s*[^#\s]/m.test(text) ? parseYaml(text, SETTINGS_FILE, problems) : undefined;
    this.parts = this.mapsAmong(
      yaml?.kind === 'list' ? yaml.items : [yaml ?? []].flat().filter((each) => !isNull(each)),
    );
    for (const part of this.parts) this.check(part);
  }

  of(dataFlowRtId: string): DataflowSettings {
    const common = this.parts.filter((part) => rtIdIn(part) === undefined);
    const own = this.parts.filter((part) => rtIdIn(part) === dataFlowRtId);
    const all = [...common, ...own];
    const entriesOf = (parts: YamlMap[]) =>
      this.mapsAmong(parts.flatMap((part) => itemsOf(memberOf(part, 'pipelines'))));
    return {
      file: { ...mapOf(START), entries: new Map(all.flatMap(({ entries }) => [...entries])) },
      configurations: all.flatMap((part) => membersOf(memberOf(part, 'configurations'))),
      ownEntries: entriesOf(own),
      commonEntries: entriesOf(common),
    };
  }

  /** What would otherwise be passed over in silence. All else is checked as a DataFlow file is. */
  private check(part: YamlMap): void {
    const { problems } = this;
    const entries = this.mapsAmong(itemsOf(memberOf(part, 'pipelines')));
    for (const [key, kind] of Object.entries(SHAPES)) {
      const value = memberOf(part, key);
      if (value && !isNull(value) && value.kind !== kind)
        problems.error(
          value.place,
          `Option '${key}': expected ${kind === 'map' ? 'a mapping' : 'a list'}, but found ${describeYaml(value)}`,
        );
    }
    for (const each of memberOf(part, 'rtId') ? [part, ...entries] : entries) {
      if (!/^[\da-f]{24}$/.test(rtIdIn(each) ?? ''))
        problems.error((memberOf(each, 'rtId') ?? each).place, "The option 'rtId' must be 24 hex digits");
    }
    const tenant = memberOf(part, 'tenantId');
    if (tenant && textOf(tenant)?.toLowerCase() !== this.tenantId.toLowerCase())
      problems.error(tenant.place, `The adapter belongs to the tenant ${this.tenantId}`);
    const seen = new Set<string | undefined>();
    for (const entry of entries) {
      if (seen.has(rtIdIn(entry)))
        problems.error(entry.place, `The pipeline ${rtIdIn(entry)} is listed twice`);
      seen.add(rtIdIn(entry));
      const definition = entry.entries.get('definition');
      if (definition)
        problems.error(definition.keyPlace, "Definitions come from Studio, so leave 'definition' out");
    }
  }

  private mapsAmong(items: readonly Yaml[]): YamlMap[] {
    return items.flatMap((item) =>
      item.kind === 'map'
        ? item
        : (this.problems.error(
            item.place,
            `Expected options as 'name: value', but found ${describeYaml(item)}`,
          ) ?? []),
    );
  }
}
