import type { PostgresDatabase } from './postgres-database';

export interface DataType {
  readonly name: string;
  /** PostgreSQL's letter: `S` for text, `N` for numbers, `A` for arrays, `C` for composite types and so on. */
  readonly category: string;
  /** The type behind a domain. */
  readonly base?: DataType;
  /** The type of an array's items, or of a range's bounds. */
  readonly element?: DataType;
  readonly fields?: ReadonlyMap<string, DataType>;
}

export interface Column {
  readonly name: string;
  /** As SQL, with its length or scale. */
  readonly declaration: string;
  readonly type: DataType;
  readonly isNotNull: boolean;
  readonly hasDefault: boolean;
  readonly isAlwaysGenerated: boolean;
}

export interface UniqueIndex {
  readonly columns: readonly string[];
  readonly isPrimary: boolean;
  readonly isDeferrable: boolean;
}

export interface TableDescription {
  /** As SQL. */
  readonly name: string;
  readonly oid: string;
  /** Changes with anything that is described here. */
  readonly version: string;
  /** `COPY` does to it what `INSERT` does: it is no view, and has neither rules nor row-level security. */
  readonly takesCopy: boolean;
  readonly hasChecks: boolean;
  /** Foreign keys count too. */
  readonly hasTriggers: boolean;
  readonly columns: readonly Column[];
  readonly uniqueIndexes: readonly UniqueIndex[];
  /** The columns of each constraint. */
  readonly constraints: Readonly<Record<string, readonly string[] | undefined>>;
}

/** The version of the table `t` of `pg_class`. */
export const TABLE_VERSION = `md5(concat(
  (t.oid, relchecks, relhastriggers, relhasrules, relrowsecurity),
  ARRAY(SELECT (attname, atttypid, atttypmod, attnotnull, atthasdef, attidentity)
    FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 ORDER BY attnum),
  ARRAY(SELECT (indexrelid, indisvalid) FROM pg_index WHERE indrelid = t.oid ORDER BY indexrelid)))`;

const namesOf = (numbers: string): string =>
  `ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = t.oid AND attnum = ANY (${numbers}) ORDER BY attnum)`;

/** Takes the table's name exactly as written, or else as SQL reads it. */
const DESCRIBE_TABLE = `
  SELECT t.oid::regclass::text AS name, t.oid::text AS oid, ${TABLE_VERSION} AS version,
    relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity AS "takesCopy",
    relchecks > 0 AS "hasChecks", relhastriggers AS "hasTriggers",
    (SELECT coalesce(json_agg(json_build_object(
        'name', attname, 'declaration', format_type(atttypid, atttypmod), 'type', atttypid,
        'isNotNull', attnotnull, 'hasDefault', atthasdef OR attidentity <> '',
        'isAlwaysGenerated', attidentity = 'a') ORDER BY attnum), '[]')
      FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped) AS columns,
    (SELECT coalesce(json_agg(json_build_object(
        'columns', ${namesOf('indkey[0 : indnkeyatts - 1]')},
        'isPrimary', indisprimary, 'isDeferrable', NOT indimmediate)), '[]')
      FROM pg_index
      WHERE indrelid = t.oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL)
      AS "uniqueIndexes",
    (SELECT coalesce(json_object_agg(conname, ${namesOf('conkey')}), '{}')
      FROM pg_constraint WHERE conrelid = t.oid) AS constraints
  FROM pg_class t WHERE t.oid = coalesce(to_regclass(quote_ident($1)), to_regclass($1))`;

/** Multiranges came with PostgreSQL 14, so their column is asked for in a way that older servers pass. */
const DESCRIBE_TYPES = `
  SELECT t.oid::text AS oid, typname AS name, typcategory AS category, nullif(typbasetype, 0)::text AS base,
    coalesce(CASE WHEN typcategory = 'A' THEN nullif(typelem, 0) END,
      (SELECT rngsubtype FROM pg_range r
        WHERE t.oid::text IN (rngtypid::text, to_jsonb(r) ->> 'rngmultitypid')))::text AS element,
    (SELECT json_object_agg(attname, atttypid) FROM pg_attribute
      WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped) AS fields
  FROM pg_type t WHERE t.oid = ANY ($1::oid[])`;

type TableRow = Omit<TableDescription, 'columns'> & { columns: (Omit<Column, 'type'> & { type: string })[] };
type TypeRow = Pick<DataType, 'name' | 'category'> & {
  oid: string;
  base: string | null;
  element: string | null;
  fields: Record<string, string> | null;
};

export async function describeTable(
  database: PostgresDatabase,
  name: string,
  signal: AbortSignal,
): Promise<TableDescription> {
  const [table] = await database.query<TableRow>(DESCRIBE_TABLE, [name], signal);
  if (!table) throw new Error(`The table '${name}' does not exist`);
  const oids = table.columns.map(({ type }) => type);
  const types = await describeTypes(database, oids, signal);
  return { ...table, columns: table.columns.map((column) => ({ ...column, type: types.get(column.type)! })) };
}

/** By OID. */
export async function describeTypes(
  database: PostgresDatabase,
  oids: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, DataType>> {
  if (oids.length === 0) return new Map();
  const rows = await database.query<TypeRow>(DESCRIBE_TYPES, [oids], signal);
  const partOids = rows.flatMap(({ base, element, fields }) =>
    [base, element, ...Object.values(fields ?? {})].filter((oid) => oid !== null),
  );
  const parts = await describeTypes(database, partOids, signal);
  return new Map(
    rows.map(({ oid, name, category, base, element, fields }) => [
      oid,
      {
        name,
        category,
        base: parts.get(base ?? ''),
        element: parts.get(element ?? ''),
        fields: fields
          ? new Map(Object.entries(fields).map(([field, type]) => [field, parts.get(type)!]))
          : undefined,
      },
    ]),
  );
}

/** The type itself, or the one that its domains come down to. */
export function baseOf(type: DataType): DataType {
  return type.base ? baseOf(type.base) : type;
}
