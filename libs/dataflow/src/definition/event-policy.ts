import type { EventPolicy } from '@dataflow-host/event-hub';
import {
  DataError,
  describeJson,
  type Json,
  JsonNumber,
  parseDocument,
  type Path,
} from '@dataflow-host/pipeline';
import type { PipelineDefinition } from './dataflow-definition';

/** The run refuses what is nested too deeply. Until then the event keeps its place among those of its key. */
const ANY_DEPTH = 2000;

/** A pipeline's `redelivery`, `orderBy` and `partitions`, as the transport takes them. */
export function eventPolicyOf({ redelivery, orderBy, partitions = 1 }: PipelineDefinition): EventPolicy {
  const keyOf = (value: string | null): string | undefined => {
    try {
      return orderKeyOf(parseDocument(value, ANY_DEPTH), orderBy!);
    } catch {
      // The run fails for the same reason, and reports it.
      return undefined;
    }
  };
  return { redelivery, ordering: orderBy && { keyOf, partitions } };
}

/** The key by which a document is ordered. Throws a `DataError` if it has none. */
export function orderKeyOf(document: Json, orderBy: Path): string {
  const value = orderBy.first(document);
  if (typeof value === 'string' && value !== '') return value;
  if (typeof value === 'boolean') return String(value);
  // Another serializer may write 7 as 7.0.
  if (value instanceof JsonNumber) return value.text.replace(/\.0+$/, '');
  const found = value === undefined ? 'nothing' : describeJson(value);
  throw new DataError(
    'MISSING_ORDER_KEY',
    `The pipeline is ordered by ${orderBy.text}, which needs a text or a number, but the event has ${found} there`,
  );
}
