import {
  DataflowLoader,
  DEFAULT_SETTINGS,
  kindOf,
  type LoadSettings,
  secrets,
  UsageError,
} from '@dataflow-host/dataflow';
import { NodeCatalog, type Problem } from '@dataflow-host/pipeline';
import type { INestApplicationContext } from '@nestjs/common';
import { TestLoader } from '../testing/test-loader';

export interface Validation {
  readonly fileCount: number;
  readonly problems: readonly Problem[];
}

/** All that is wrong with the DataFlow, ImportRt, pipeline and test files at `paths`. */
export async function validateFiles(
  application: INestApplicationContext,
  paths: readonly string[],
  settings: LoadSettings,
): Promise<Validation> {
  const loader = application.get(DataflowLoader);
  const { runTimeoutSeconds = DEFAULT_SETTINGS.runTimeoutSeconds } = settings;
  const { dataflows, otherFiles, problems, fileCount } = loader.load(paths, {
    ...settings,
    runTimeoutSeconds,
  });
  for (const dataflow of dataflows) secrets.addFromDataflow(dataflow);
  const tests = new TestLoader(application.get(NodeCatalog), settings, problems);
  for (const yaml of otherFiles) {
    const kind = kindOf(yaml);
    if (kind === 'test') await tests.load(yaml);
    else if (kind === 'pipeline') loader.compileAlone(yaml, problems, { runTimeoutSeconds });
  }
  if (fileCount === 0 && problems.errorCount === 0)
    throw new UsageError(`There is no DataFlow, pipeline or test file in ${paths.join(', ')}`);
  return {
    fileCount,
    problems: problems.all.map((problem) => ({ ...problem, message: secrets.mask(problem.message) })),
  };
}
