/** The value types that can be written out in a pipeline. */
export const LITERAL_TYPES = ['String', 'Boolean', 'Int', 'Int64', 'Double', 'DateTime', 'Binary'] as const;

/** The value types that can be read from a document. */
export const STORED_TYPES = [...LITERAL_TYPES, 'TimeSpan', 'StringArray', 'IntArray'] as const;

export type StoredType = (typeof STORED_TYPES)[number];
