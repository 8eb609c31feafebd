import type { GraphQlClient } from './graphql-client';
import { canonicalCkId, capitalized, type CkAttribute, type CkStructure, type CkType } from './model';
import { DESCRIBE_RECORD, DESCRIBE_TYPE } from './operations';
import { RepositoryError } from './repository.error';

/** A host without a controller hears of no change to the model. */
const KEEP_MS = 60_000;

interface Description {
  readonly attributes: { items: AttributeDescription[] | null } | null;
  readonly associations?: Record<
    'in' | 'out',
    { all: { rtRoleId: string; navigationPropertyName: string }[] | null } | null
  >;
}

interface AttributeDescription {
  readonly attributeName: string;
  readonly attributeValueType: string;
  readonly attribute: {
    ckEnum: { values: CkAttribute['members'] } | null;
    ckRecord: { rtCkRecordId: string } | null;
  } | null;
}

interface Entry {
  readonly loading: Promise<CkType>;
  loaded?: { readonly type: CkType; readonly until: number };
}

/** A tenant's types, each asked for once however many need it, and complete with its records. */
export class ModelCache {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly client: Pick<GraphQlClient, 'query'>) {}

  /** The type, if it can be had without asking. */
  known(id: string): CkType | undefined {
    const loaded = this.entries.get(id)?.loaded;
    if (!loaded || performance.now() < loaded.until) return loaded?.type;
    this.entries.delete(id);
    return undefined;
  }

  /** Rejects with `RepositoryError`. A failure is not kept. */
  async type(id: string): Promise<CkType> {
    const known = this.known(id) ?? this.entries.get(id)?.loading;
    if (known) return known;
    const entry: Entry = { loading: this.load(id) };
    this.entries.set(id, entry);
    try {
      const type = await entry.loading;
      entry.loaded = { type, until: performance.now() + KEEP_MS };
      return type;
    } catch (error) {
      if (this.entries.get(id) === entry) this.entries.delete(id);
      throw error;
    }
  }

  clear(): void {
    this.entries.clear();
  }

  private async load(id: string): Promise<CkType> {
    const description = await this.describe('types', id);
    const rolesOf = (direction: 'in' | 'out'): Map<string, string> =>
      new Map(
        description.associations?.[direction]?.all?.map((role) => [
          canonicalCkId(role.rtRoleId),
          role.navigationPropertyName,
        ]),
      );
    const attributes = new Map<string, CkAttribute>();
    await this.fill(attributes, description, new Map());
    return { id, attributes, roles: { in: rolesOf('in'), out: rolesOf('out') } };
  }

  /** @param records Those met so far. A record may hold itself. */
  private async fill(
    attributes: Map<string, CkAttribute>,
    description: Description,
    records: Map<string, CkStructure>,
  ): Promise<void> {
    for (const { attributeName, attributeValueType, attribute } of description.attributes?.items ?? []) {
      const id = attribute?.ckRecord ? canonicalCkId(attribute.ckRecord.rtCkRecordId) : undefined;
      if (id && !records.has(id)) {
        const members = new Map<string, CkAttribute>();
        records.set(id, { id, attributes: members });
        await this.fill(members, await this.describe('records', id), records);
      }
      const name = capitalized(attributeName);
      attributes.set(name, {
        name,
        valueType: valueTypeOf(attributeValueType),
        members: attribute?.ckEnum?.values,
        record: id ? records.get(id) : undefined,
      });
    }
  }

  private async describe(kind: 'types' | 'records', id: string): Promise<Description> {
    const answer = await this.client.query(
      kind === 'types' ? DESCRIBE_TYPE : DESCRIBE_RECORD,
      JSON.stringify({ id }),
    );
    const { data } = JSON.parse(answer) as {
      data: { constructionKit?: Record<string, { items?: Description[] } | null> };
    };
    const description = data.constructionKit?.[kind]?.items?.[0];
    if (description) return description;
    throw new RepositoryError('refused', `The repository's model has no ${kind.slice(0, -1)} ${id}`);
  }
}

/** `INTEGER_64` is `Int64`. */
function valueTypeOf(written: string): string {
  return written.replace('INTEGER', 'INT').toLowerCase().split('_').map(capitalized).join('');
}
