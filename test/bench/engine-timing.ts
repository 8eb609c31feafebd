import { type CompiledPipeline, parseDocument, stringifyJson } from '@dataflow-host/pipeline';
import { newRun } from '../engine/run-pipeline';

/** JSON text in, JSON text out. */
export async function execute(pipeline: CompiledPipeline, input: string): Promise<string> {
  const output = stringifyJson(await pipeline.execute(parseDocument(input), newRun()));
  // Concatenated text is a tree until it is first read, and to flatten it is part of the cost.
  if (Number.isNaN(output.charCodeAt(output.length >> 1))) throw new Error('There is no output');
  return output;
}

/** Repeats `work` for about `milliseconds`, and gives the CPU time of one call in microseconds. */
export async function cpuPerCall(work: () => unknown, milliseconds: number): Promise<number> {
  const end = performance.now() + milliseconds;
  const before = process.cpuUsage();
  let calls = 0;
  do {
    const result = work();
    if (result instanceof Promise) await result;
    calls++;
  } while (performance.now() < end);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / calls;
}

/** Text as it comes from a socket or a file: in one piece. */
export const asReceived = (text: string): string => Buffer.from(text).toString();
