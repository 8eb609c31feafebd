export type PlainObject = Record<string, unknown>;

export function isPlainObject(value: unknown): value is PlainObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function textOrUndefined(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** .NET ignores the case of property names. The returned function gives these fields their usual spelling. */
export function fieldReader<Name extends string>(
  ...names: Name[]
): (object: PlainObject) => Partial<Record<Name, unknown>> {
  const exact = new Set<string>(names);
  const byLowerCase = new Map(names.map((name) => [name.toLowerCase(), name]));
  return (object) => {
    let fields = object;
    for (const key in object) {
      const name = exact.has(key) ? undefined : byLowerCase.get(key.toLowerCase());
      if (name) fields = { ...fields, [name]: object[key] };
    }
    return fields as Partial<Record<Name, unknown>>;
  };
}

/** .NET cannot read a message that has anything else as one of its ids. */
export function guidOrUndefined(text: string | undefined): string | undefined {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.exec(text ?? '')?.[0];
}
