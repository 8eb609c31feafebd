import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import type { SchemaName } from './check-input';

/** Holds a body or a query against one of the API's schemas, which load on first use. */
export class SchemaPipe implements PipeTransform {
  constructor(private readonly name: SchemaName) {}

  async transform(value: unknown, { type }: ArgumentMetadata): Promise<unknown> {
    return (await import('./check-input')).checkInput(this.name, value, type === 'query');
  }
}
