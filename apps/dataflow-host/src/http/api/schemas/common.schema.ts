import { type ObjectOptions, type Static, type TProperties, type TSchema, Type } from '@sinclair/typebox';

export const text = (description?: string) => Type.String({ description });
export const flag = (description?: string) => Type.Boolean({ description });
export const whole = (description?: string) => Type.Integer({ minimum: 0, description });
export const amount = (description?: string) => Type.Number({ minimum: 0, description });
export const time = (description?: string) => Type.String({ format: 'date-time', description });
export const optional = <Schema extends TSchema>(schema: Schema) => Type.Optional(schema);

export const listOf = <Item extends TSchema>(item: Item, description?: string) =>
  Type.Unsafe<readonly Static<Item>[]>(Type.Array(item, { description }));

export const oneOf = <const Member extends string>(members: readonly Member[], description?: string) =>
  Type.Unsafe<Member>({ type: 'string', enum: members, description });

/** With an `$id`, it is one of the named schemas of the OpenAPI document. */
export const object = <Properties extends TProperties>(properties: Properties, options?: ObjectOptions) =>
  Type.Object(properties, { additionalProperties: false, ...options });

export const ApiError = Type.Object({ statusCode: whole(), message: text() }, { $id: 'ApiError' });
export type ApiError = Static<typeof ApiError>;

export const DocumentText = object(
  { text: text(), isTruncated: flag('Only the start of the text is given, so it is no valid JSON') },
  {
    $id: 'DocumentText',
    description: 'A document as JSON text, which keeps number text. Secrets in it are masked',
  },
);
export type DocumentText = Static<typeof DocumentText>;

export const RecordCounts = object(
  { input: whole(), output: whole(), error: whole(), discarded: whole() },
  { $id: 'RecordCounts', description: 'Input is the sum of the other three' },
);
export type RecordCounts = Static<typeof RecordCounts>;

export const NodeName = object(
  {
    id: text("The node's position, such as 2.1 for the first node within the second, or 'trigger 1'"),
    type: text(),
    description: optional(text()),
  },
  { $id: 'NodeName' },
);
export type NodeName = Static<typeof NodeName>;

export const Rejection = object(
  { code: text(), message: text(), node: optional(NodeName), record: DocumentText },
  { $id: 'Rejection' },
);
export type Rejection = Static<typeof Rejection>;
