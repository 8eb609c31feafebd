/** The parts of a tenant's construction kit, OctoMesh's data model, that reading and writing entities needs. */

/** An entity type or a record type. */
export interface CkStructure {
  readonly id: string;
  /** By name, which begins with a capital. */
  readonly attributes: ReadonlyMap<string, CkAttribute>;
}

export interface CkType extends CkStructure {
  /** By role id, the name under which a mutation reaches the association. `out` is from its origin. */
  readonly roles: Readonly<Record<'in' | 'out', ReadonlyMap<string, string>>>;
}

export interface CkAttribute {
  readonly name: string;
  /** As pipelines spell it, such as `Int64` or `RecordArray`. */
  readonly valueType: string;
  /** Of an `Enum`. */
  readonly members?: readonly { readonly key: number; readonly name: string }[];
  /** Of a `Record` or a `RecordArray`. */
  readonly record?: CkStructure;
}

export function capitalized(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

/** The id of a type, a record or a role as OctoMesh writes it: version 1 has no suffix. */
export function canonicalCkId(id: string): string {
  return id.replace(/-1$/, '');
}
