import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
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
    const { pipeline, input, output, executionResult, fails, code, problem, mentions = [] } = expected;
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
    expect(error).toBeInstanceOf(Error);
    expect(code).toBeDefined();
    expect(error.code).toBe(code);
    if (code === 'LOAD_FAILED')
      expect(error.problems).toMatchObject([{ message: expect.stringContaining(problem) }]);
    for (const word of mentions) expect(error.message).toContain(word);
  });
});
