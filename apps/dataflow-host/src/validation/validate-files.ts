import {
  DataflowLoader,
  DEFAULT_SETTINGS,
  kindOf,
  type LoadSettings,
  type PipelineDefinition,
  secrets,
  TICK_TRIGGER,
  UsageError,
} from '@dataflow-host/dataflow';
import { NodeCatalog, type Problem, type Problems } from '@dataflow-host/pipeline';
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
  for (const { pipelines } of dataflows) warnOfUnfiredTicks(pipelines, problems);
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

function warnOfUnfiredTicks(pipelines: readonly PipelineDefinition[], problems: Problems): void {
  for (const { name, place, placement, triggerTypes, schedules } of pipelines) {
    if (placement !== 'here' || schedules.length > 0 || !triggerTypes?.includes(TICK_TRIGGER)) continue;
    const message = `Nothing in these files fires the ${TICK_TRIGGER} of ${name}. Unless OctoMesh's scheduler does, use FromSchedule@1.`;
    problems.add('warning', place, message);
  }
}
