import { BadRequestException } from '@nestjs/common';
import { Ajv, type ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';
import * as Api from './api-types';

export type SchemaName = keyof typeof Api;

const forBodies = addFormats(new Ajv());
/** A query is all text, and may leave out what has a default. */
const forQueries = addFormats(new Ajv({ coerceTypes: true, useDefaults: true }));

/** Throws a 400 that says what is expected. */
export function checkInput(name: SchemaName, value: unknown, isQuery: boolean): unknown {
  const schema = Api[name];
  const isValid: ValidateFunction = (isQuery ? forQueries : forBodies).compile(schema);
  // The query of Express 5 cannot be changed in place.
  const input = isQuery ? { ...(value as object) } : value;
  if (isValid(input)) return input;
  throw new BadRequestException(
    schema.description ?? forQueries.errorsText(isValid.errors, { dataVar: 'query' }),
  );
}
