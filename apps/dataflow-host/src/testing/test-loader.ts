import { messageOf } from '@dataflow-host/common';
import {
  besideFile,
  type DataflowDefinition,
  DataflowLoader,
  findPipeline,
  kindOf,
  type LoadSettings,
  UsageError,
  YamlFiles,
} from '@dataflow-host/dataflow';
import {
  type CompiledPipeline,
  DEFAULT_MAX_DEPTH,
  type Json,
  JsonObject,
  type NodeCatalog,
  type Path,
  PipelineCompiler,
  type Place,
  placeOf,
  Problems,
  readOptions,
  type Yaml,
} from '@dataflow-host/pipeline';
import { readInput } from '../text/read-text';
import { stubbingCatalog } from './stubbing-catalog';
import { type TestCase, TestFile } from './test-file';

interface Subject {
  readonly compile: () => CompiledPipeline;
  readonly dataflow?: DataflowDefinition;
  readonly orderBy?: Path;
}

export interface LoadedTest extends Subject {
  readonly test: TestCase;
  readonly input: Json;
}

/** Reads test files and compiles the pipelines that they name. */
export class TestLoader {
  private readonly loader: DataflowLoader;
  private readonly files: YamlFiles;

  constructor(
    catalog: NodeCatalog,
    private readonly settings: LoadSettings,
    private readonly problems: Problems,
  ) {
    this.loader = new DataflowLoader(new PipelineCompiler({ entries: stubbingCatalog(catalog.entries) }));
    this.files = new YamlFiles(problems);
  }

  /** The tests may be run only if no error was added to the problems. */
  async load(yaml: Yaml): Promise<LoadedTest[]> {
    const file = readOptions(TestFile, yaml, { problems: this.problems });
    if (file.tests?.length === 0) this.problems.error(placeOf(file, 'tests'), 'There are no tests here');
    if (file.dataflow && file.configurations)
      this.problems.error(
        placeOf(file, 'configurations'),
        "With 'dataflow', the configurations come from there",
      );

    const subjects = new Map<string, Subject | undefined>();
    const loaded: LoadedTest[] = [];
    for (const test of file.tests ?? []) {
      this.check(test);
      const input = await this.inputOf(test);
      const name = test.pipeline ?? file.pipeline;
      const place = test.pipeline ? placeOf(test, 'pipeline') : placeOf(file, 'pipeline');
      if (!name) {
        this.problems.error(placeOf(test), "Name the 'pipeline' to test, here or at the top of the file");
        continue;
      }
      if (!subjects.has(name))
        subjects.set(
          name,
          file.dataflow ? this.inDataflow(file, name, place) : this.alone(file, name, place),
        );
      const subject = subjects.get(name);
      if (subject) loaded.push({ ...subject, test, input });
    }
    return loaded;
  }

  private check(test: TestCase): void {
    const { expect, replies, http, nodes } = test;
    const refuseBoth = <T extends object>(
      options: T,
      one: keyof T & string,
      other: keyof T & string,
    ): void => {
      if (options[one] !== undefined && options[other] !== undefined)
        this.problems.error(placeOf(options, other), `Write '${one}' or '${other}', not both`);
    };
    refuseBoth(test, 'input', 'inputFile');
    for (const stub of [...replies, ...nodes]) refuseBoth(stub, 'result', 'error');
    for (const stub of http) refuseBoth(stub, 'body', 'error');
    if (!expect) return;
    refuseBoth(expect, 'output', 'error');
    refuseBoth(expect, 'outputContains', 'error');
  }

  private async inputOf(test: TestCase): Promise<Json> {
    if (test.inputFile === undefined) return test.input ?? JsonObject.empty;
    const place = placeOf(test, 'inputFile');
    return readInput(besideFile(place.file, test.inputFile), DEFAULT_MAX_DEPTH).catch(
      (error) => this.problems.error(place, messageOf(error)) ?? null,
    );
  }

  private alone({ configurations }: TestFile, path: string, place: Place): Subject | undefined {
    const yaml = this.files.read(besideFile(place.file, path), place);
    if (!yaml) return undefined;
    if (kindOf(yaml) === 'pipeline') {
      this.loader.compileAlone(yaml, this.problems, { configurations });
      return { compile: () => this.loader.compileAlone(yaml, new Problems(), { configurations }) };
    }
    return this.problems.error(
      place,
      `${path} is not a pipeline file. For a DataFlow, set 'dataflow' to its file and 'pipeline' to a name.`,
    );
  }

  private inDataflow(file: TestFile, name: string, place: Place): Subject | undefined {
    const { settings, problems } = this;
    const path = besideFile(place.file, file.dataflow!);
    if (!this.files.read(path, placeOf(file, 'dataflow'))) return undefined;
    const environment = { ...settings.environment, ...Object.fromEntries(file.environment) };
    try {
      const loaded = this.loader.load([path], {
        ...settings,
        adapterRtId: undefined,
        broker: undefined,
        environment,
        only: [name],
      });
      const errors = loaded.problems.all.filter(({ severity }) => severity === 'error');
      for (const error of errors) problems.error(error.place, error.message);
      if (errors.length > 0) return undefined;

      const [subject, rival] = loaded.dataflows.flatMap((dataflow) => {
        const { compile, orderBy } = findPipeline(dataflow, name) ?? {};
        return compile ? [{ compile, dataflow, orderBy }] : [];
      });
      if (rival) return problems.error(place, `Several pipelines are named '${name}'. Use the rtId.`);
      return subject ?? problems.error(place, `${name} is disabled or has no definition in ${path}`);
    } catch (error) {
      if (error instanceof UsageError) return problems.error(place, error.message);
      throw error;
    }
  }
}
