import type { FuncKeywordDefinition, SchemaValidateFunction } from 'ajv';

const validate: SchemaValidateFunction = (isDemanded: boolean, items: unknown[]) => {
  if (!isDemanded) return true;
  const positions = new Map<string, number>();
  for (const [later, item] of items.entries()) {
    const text = JSON.stringify(item, withSortedKeys);
    const earlier = positions.get(text);
    if (earlier !== undefined) {
      const message = `must NOT have duplicate items (items ## ${earlier} and ${later} are identical)`;
      validate.errors = [{ keyword: 'uniqueItems', message, params: { i: later, j: earlier } }];
      return false;
    }
    positions.set(text, later);
  }
  return true;
};

/** Takes the place of Ajv's own keyword, which compares every object with every other. */
export const uniqueItems: FuncKeywordDefinition = {
  keyword: 'uniqueItems',
  type: 'array',
  schemaType: 'boolean',
  validate,
};

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
