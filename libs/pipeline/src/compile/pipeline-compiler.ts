import { messageOf } from '@dataflow-host/common';
import { Inject, Injectable } from '@nestjs/common';
import { rawYaml } from '../options/composite-types';
import { Option } from '../options/option.decorator';
import { describeYaml, readOptions } from '../options/read-options';
import { closest } from '../suggestions';
import { memberOf, textOf, type Yaml } from '../yaml/yaml-tree';
import { CompiledPipeline, type CompiledTrigger } from './compiled-pipeline';
import { whyNotHere } from './dotnet-only-types';
import { type CatalogEntry, NodeCatalog } from './node-catalog';
import { NodeInfo } from '../run/node-info';
import type { Step } from '../run/step';
import { type Link, NodeScope, type PipelineSetting } from './node-scope';
import type { NodeDefinition } from './node.decorator';
import { sequence } from './sequence';
import { warnOfStrayVariables } from './stray-variables';

export class PipelineFile {
  @Option({ ...rawYaml, form: { kind: 'triggers' } }, 'What starts the pipeline.')
  triggers?: Yaml;

  @Option({ ...rawYaml, form: { kind: 'transformations' } }, 'What the pipeline does, in order.')
  transformations?: Yaml;
}

@Injectable()
export class PipelineCompiler {
  constructor(@Inject(NodeCatalog) private readonly catalog: Pick<NodeCatalog, 'entries'>) {}

  /** The result may be run only if no error was added to `setting.problems`. */
  compile(yaml: Yaml, setting: PipelineSetting): CompiledPipeline {
    return new Compilation(this.catalog.entries, setting).pipeline(yaml);
  }
}

/** Where a list of nodes stands. */
interface Parent {
  readonly idPrefix: string;
  readonly children: NodeInfo[];
  readonly isUnconditional: boolean;
}

class Compilation {
  private readonly links: Link[] = [];

  constructor(
    private readonly catalog: ReadonlyMap<string, CatalogEntry>,
    private readonly setting: PipelineSetting,
  ) {}

  pipeline(yaml: Yaml): CompiledPipeline {
    const file = readOptions(PipelineFile, yaml, this.setting);
    warnOfStrayVariables(yaml, this.setting.problems);
    const root: Parent = { idPrefix: '', children: [], isUnconditional: true };
    const triggers = file.triggers
      ? this.list(file.triggers, 'trigger', { ...root, idPrefix: 'trigger ', children: [] })
      : [];
    const body = file.transformations && this.body(file.transformations, root);
    return new CompiledPipeline(triggers, root.children, body, this.links);
  }

  private body(yaml: Yaml, parent: Parent): Step {
    return sequence(
      this.list(yaml, 'transformation', parent).map(({ node, source }) => ({ node, step: source as Step })),
    );
  }

  private list(yaml: Yaml, kind: NodeDefinition['kind'], parent: Parent): CompiledTrigger[] {
    if (yaml.kind === 'list') return yaml.items.flatMap((item) => this.node(item, kind, parent) ?? []);
    this.setting.problems.error(
      yaml.place,
      `Expected a list of ${kind}s, each beginning with '- type:', but found ${describeYaml(yaml)}`,
    );
    return [];
  }

  private node(yaml: Yaml, kind: NodeDefinition['kind'], parent: Parent): CompiledTrigger | undefined {
    const { problems, name } = this.setting;
    const entry = this.entryFor(yaml, kind);
    if (!entry) {
      // What stands within an unknown node may hold mistakes of its own.
      const inner = memberOf(yaml, 'transformations');
      if (inner?.kind === 'list') this.body(inner, { ...parent, children: [], isUnconditional: false });
      return undefined;
    }
    const { definition, provider } = entry;
    const id = `${parent.idPrefix}${parent.children.length + 1}`;
    const node = new NodeInfo(definition, id, textOf(memberOf(yaml, 'description')), yaml.place, name);
    parent.children.push(node);
    if (definition.hostOnly)
      problems.add('note', yaml.place, `A .NET adapter does not have ${definition.type}`);

    const isUnconditional = parent.isUnconditional && definition.alwaysRunsBody === true;
    const errorsBefore = problems.errorCount;
    let errorsInBodies = 0;
    const compileBody = (inner: Yaml): Step => {
      const before = problems.errorCount;
      const step = this.body(inner, { idPrefix: `${id}.`, children: node.children, isUnconditional });
      errorsInBodies += problems.errorCount - before;
      return step;
    };
    const options = readOptions(definition.options, yaml, { problems, compileBody });
    if (problems.errorCount > errorsBefore + errorsInBodies) return { node, source: undefined };

    try {
      const scope = new NodeScope(node, options, this.setting, this.links, parent.isUnconditional);
      const linksBefore = this.links.length;
      const source = provider.compile(options, scope);
      const acts = definition.isSink ? !definition.reportsEffects : this.links.length > linksBefore;
      return { node, source: acts && kind === 'transformation' ? watched(source as Step) : source };
    } catch (error) {
      problems.error(yaml.place, `${definition.type}: ${messageOf(error)}`);
      return { node, source: undefined };
    }
  }

  private entryFor(yaml: Yaml, kind: NodeDefinition['kind']): CatalogEntry | undefined {
    const { problems } = this.setting;
    const written = memberOf(yaml, 'type');
    const type = textOf(written);
    if (!written || !type)
      return problems.error(yaml.place, "A node needs a 'type', written as in '- type: Logger@1'");
    const entry = this.catalog.get(type);
    if (!entry) {
      return problems.error(
        written.place,
        whyNotHere(type) ??
          `Unknown node type '${type}'.${this.suggestionFor(type)} A node of your own needs --plugin, or a provider in your Nest app.`,
      );
    }
    const actual = entry.definition.kind;
    return actual === kind
      ? entry
      : problems.error(written.place, `${type} is a ${actual} and belongs under '${actual}s'`);
  }

  /** Goes by the name alone, since the version would make any two short types look alike. */
  private suggestionFor(written: string): string {
    const nameOf = (type: string): string => type.split('@')[0]!;
    const types = new Map([...this.catalog.keys()].map((type) => [nameOf(type), type]));
    const name = closest(nameOf(written), types.keys());
    return name ? ` Did you mean '${types.get(name)}'?` : '';
  }
}

function watched(step: Step): Step {
  return (context) => (context.effects ? context.effects.watch(() => step(context)) : step(context));
}
