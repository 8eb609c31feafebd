import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DataPipelineException, LoadError } from '@dataflow-host/pipeline';
import { loadPipeline, newRun, runPipeline } from '../engine/run-pipeline';

const FOLDER = join(__dirname, 'cases');

const families = readdirSync(FOLDER).map((file) => ({
  file,
  cases: readFileSync(join(FOLDER, file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line)),
}));

/** Spells every string one way. Key order and number text stay, and so count in a comparison. */
const withPlainStrings = (json) =>
  json.replace(/"(?:[^"\\]|\\.)*"/g, (text) => JSON.stringify(JSON.parse(text)));

it('has all the cases', () => {
  expect(families.flatMap(({ cases }) => cases)).toHaveLength(653);
});

describe.each(families)('$file', ({ cases }) => {
  it.each(cases.map((each) => [each.name, each]))('%s', async (_, expected) => {
    const { pipeline, input, output, executionResult, fails, mentions = [] } = expected;
    const run = newRun();
    if (!fails) {
      expect(withPlainStrings(await runPipeline(pipeline, input, { run }))).toBe(withPlainStrings(output));
      expect(run.executionResult).toBe(executionResult);
      return;
    }
    // What fails when it runs may be refused as early as the load.
    const error = await (fails === 'load' ? loadPipeline(pipeline) : runPipeline(pipeline, input)).catch(
      (thrown) => thrown,
    );
    expect([LoadError.name, DataPipelineException.name, 'DataError']).toContain(error.name);
    // This code would mean a crash in a node rather than a refusal.
    expect(error.code).not.toBe('NODE_FAILED');
    for (const word of mentions) expect(error.message).toContain(word);
  });
});
