import { Logger } from '@nestjs/common';
import { checkPipeline, loadPipeline, runPipeline } from '../engine/run-pipeline';

/** Declares tests of one node type. `options` is YAML as it stands between braces. */
export function nodeTests(type: string) {
  const yaml = (options: string) => `transformations: [{ type: ${type}, ${options} }]`;
  return {
    yaml,
    gives: (behaviour: string, options: string, input: string, output: string) =>
      it(behaviour, async () => expect(await runPipeline(yaml(options), input)).toBe(output)),

    /** The pipeline loads, and the run fails with a message that contains `message`. */
    fails: (behaviour: string, options: string, input: string, message: string) =>
      it(`fails ${behaviour}`, async () => {
        await loadPipeline(yaml(options));
        await expect(runPipeline(yaml(options), input)).rejects.toThrow(message);
      }),

    refuses: (behaviour: string, options: string, message: string) =>
      it(`refuses to load ${behaviour}`, () => expect(loadPipeline(yaml(options))).rejects.toThrow(message)),

    notes: (behaviour: string, options: string, ...messages: string[]) =>
      it(`notes for .NET ${behaviour}`, async () => {
        const { problems } = await checkPipeline(yaml(options));
        expect(problems.all).toMatchObject(
          messages.map((text) => ({ severity: 'note', message: expect.stringContaining(text) })),
        );
      }),
  };
}

/** Runs a pipeline, and gives the level and the text of each line that it logs. */
export async function linesLoggedBy(yaml: string, input: string) {
  const lines: string[][] = [];
  // The first load starts Nest, which would switch the logger off again.
  await loadPipeline(yaml);
  const methods = ['debug', 'log', 'warn', 'error'].map((level) => [
    level,
    (text) => lines.push([level, text]),
  ]);
  Logger.overrideLogger(Object.fromEntries(methods));
  await runPipeline(yaml, input).finally(() => Logger.overrideLogger(false));
  return lines;
}
