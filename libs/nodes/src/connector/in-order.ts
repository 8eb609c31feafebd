import { type DataContext, JsonObject, type Step, type Turn } from '@dataflow-host/pipeline';
import { ORIGIN_KEY } from '../records/origin';

/**
 * Makes runs begin `step` in the order in which they began themselves, even if a later one gets there first.
 * With `batches`, that holds only for the batches of a stream, and single messages may overtake each other.
 */
export function inOrder(step: Step, which: 'all' | 'batches' = 'all'): Step {
  const begin = (context: DataContext, turn: Turn): void | Promise<void> => {
    const result = step(context);
    // A loop may come here again.
    if (context.isWholeDocument) turn.pass(step);
    return result;
  };
  return (context) => {
    const { run } = context;
    const { turn } = run;
    if (!turn || (which === 'batches' && !isBatch(context, turn))) return step(context);
    const waiting = turn.reach(step);
    if (!waiting) return begin(context, turn);
    // The run ahead has a time limit of its own, or shows an outage.
    return waiting.then(run.beginWait('confirms')).then(() => {
      run.throwIfStopped();
      return begin(context, turn);
    });
  };
}

/** A file's batches are still that when another pipeline has sent them on as events. */
function isBatch({ input }: DataContext, { order }: Turn): boolean {
  const origin = order.isOfBatches || !(input instanceof JsonObject) ? undefined : input.get(ORIGIN_KEY);
  return order.isOfBatches || (origin instanceof JsonObject && origin.get('lines') !== undefined);
}
