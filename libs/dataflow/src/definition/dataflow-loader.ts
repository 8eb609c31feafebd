import { dirname } from 'node:path';
import {
  parseYaml,
  PipelineCompiler,
  type PipelineSetting,
  type Place,
  Problems,
  type Yaml,
} from '@dataflow-host/pipeline';
import { Injectable } from '@nestjs/common';
import { assembleDataflow } from './assemble-dataflow';
import { checkDataflows } from './check-dataflow';
import type { DataflowDefinition } from './dataflow-definition';
import type { DataflowDraft, LoadSettings } from './dataflow-draft';
import { readDataflowFile } from './dataflow-file';
import { findPipeline, noSuchPipeline } from './find-pipeline';
import { readImportRtFiles } from './import-rt';
import { besideFile, kindOf, type Stamps, YamlFiles } from './yaml-files';

export interface LoadResult {
  /** May be run only if `problems` holds no error. */
  readonly dataflows: readonly DataflowDefinition[];
  /** The files that are neither DataFlows nor part of one: pipelines and tests. */
  readonly otherFiles: readonly Yaml[];
  /** Of every file that a change to would matter. */
  readonly stamps: Stamps;
  readonly fileCount: number;
  readonly problems: Problems;
}

@Injectable()
export class DataflowLoader {
  constructor(private readonly compiler: PipelineCompiler) {}

  /** Reads the DataFlow and ImportRt files at `paths`, which may be folders, and `settings.texts`, and reports every problem. */
  load(paths: readonly string[], settings: LoadSettings): LoadResult {
    const problems = new Problems();
    const files = new YamlFiles(problems);
    const readFile = (path: string, namedAt: Place) =>
      files.readText(besideFile(namedAt.file, path), namedAt);
    const context = { ...settings, problems, readFile };
    const texts = (settings.texts ?? []).flatMap(({ file, text }) => parseYaml(text, file, problems) ?? []);
    const found = [...files.find(paths), ...texts];
    const ofKind = (kind: string): Yaml[] => found.filter((yaml) => kindOf(yaml) === kind);

    const drafts = [
      ...ofKind('dataflow').map((yaml) => readDataflowFile(yaml, files, context)),
      ...readImportRtFiles(ofKind('import-rt'), context),
    ];
    if (problems.errorCount === 0) checkSelection(drafts, settings.only);
    const dataflows = drafts.map((draft) => assembleDataflow(draft, this.compiler, context));
    checkDataflows(dataflows, problems);

    const used = new Set([
      ...ofKind('dataflow'),
      ...ofKind('import-rt'),
      ...drafts.flatMap(({ pipelines }) => pipelines.map(({ yaml }) => yaml)),
    ]);
    const otherFiles = found.filter((yaml) => !used.has(yaml));
    const fileCount = new Set([...found, ...used, ...problems.all].flatMap((item) => item?.place.file ?? []))
      .size;
    return { dataflows, otherFiles, stamps: files.stamps, fileCount, problems };
  }

  /** Compiles a pipeline that stands outside any DataFlow. */
  compileAlone(
    yaml: Yaml,
    problems: Problems,
    setting?: Pick<PipelineSetting, 'configurations' | 'runTimeoutSeconds'>,
  ) {
    const { file } = yaml.place;
    return this.compiler.compile(yaml, { ...setting, name: file, baseDir: dirname(file), problems });
  }
}

function checkSelection(drafts: readonly DataflowDraft[], only: readonly string[] = []): void {
  const pipelines = drafts.flatMap((draft) => draft.pipelines);
  for (const wanted of only)
    if (!findPipeline({ pipelines }, wanted)) throw noSuchPipeline(pipelines, wanted);
}
