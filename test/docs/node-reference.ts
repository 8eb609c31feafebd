import {
  type NodeCatalog,
  type NodeDefinition,
  NodeOptions,
  type OptionForm,
  type OptionsClass,
  optionsOf,
  TargetOptions,
} from '@dataflow-host/pipeline';
import { factsOf, type OptionFacts } from '../../apps/dataflow-host/src/schema/option-facts';
import { code, link, page, table } from './markdown';

/** Families in the order of the page. Any other module follows, under its own name. */
const TITLES = {
  Messaging: 'Events and commands',
  Timer: 'Timers and schedules',
  Control: 'Conditions and loops',
  Data: 'Data',
  Text: 'Text',
  Number: 'Numbers',
  Collection: 'Collections',
  Diagnostic: 'Logging',
  Http: 'HTTP and configurations',
  WebTrigger: 'HTTP and configurations',
  Record: 'Records',
  File: 'Files and SFTP',
  State: 'Once and Remember',
  Sink: 'Sinks',
  Postgres: 'PostgreSQL',
  Mqtt: 'MQTT',
  Repository: "OctoMesh's asset repository",
  Simulation: 'Simulation',
  SdcRpc: 'SDC RPC',
};
const HEADER = ['Option', 'Type', 'Default', 'Meaning'];
const WRITE_OPTIONS = optionsOf(TargetOptions);

export function nodeReference(catalog: NodeCatalog): string {
  const families = new Map<string, NodeDefinition[]>(Object.values(TITLES).map((title) => [title, []]));
  for (const { definition, module } of catalog.entries.values()) {
    const name = module.replace(/(Nodes)?Module$/, '');
    const title = TITLES[name] ?? name;
    families.set(
      title,
      [...(families.get(title) ?? []), definition].sort((a, b) => (a.type < b.type ? -1 : 1)),
    );
  }
  return page([
    '# Nodes',
    'Every trigger and transformation, by family. [Writing DataFlows](dataflows.md) explains paths, write modes and loops.',
    table(
      ['Family', 'Nodes'],
      [...families].map(([title, nodes]) => [
        link(title),
        nodes.map(({ type }) => link(type, type.split('@')[0])).join(', '),
      ]),
    ),
    '## Options of every node',
    table(HEADER, rows(factsOf(NodeOptions))),
    'Without a _required_ option a pipeline does not load. Without a _needed_ one it loads with a warning, and a run fails only if its data calls for the option.',
    'Members of a choice may be written in any letter case. A duration is `[days.]hh:mm[:ss[.fff]]`.',
    '## Write options',
    'Most nodes that have a result take these.',
    table(HEADER, rows(factsOf(TargetOptions).filter(({ name }) => !optionsOf(NodeOptions).has(name)))),
    ...[...families].flatMap(([title, nodes]) => [`## ${title}`, ...nodes.flatMap(section)]),
  ]);
}

function section({ type, kind, summary, options, hostOnly }: NodeDefinition): string[] {
  const writes = options.prototype instanceof TargetOptions;
  // An option that a node describes anew is listed with it.
  const own = factsOf(options).filter(
    ({ name, description }) =>
      !optionsOf(NodeOptions).has(name) && !(writes && WRITE_OPTIONS.get(name)?.description === description),
  );
  const text = [
    kind === 'trigger' && '**Trigger.**',
    summary,
    writes && `Takes the ${link('Write options', 'write options')}.`,
    hostOnly && '_Not on .NET._',
  ];
  return [`### ${type}`, text.filter(Boolean).join(' '), own.length > 0 ? table(HEADER, rows(own)) : ''];
}

function rows(options: OptionFacts[], prefix = ''): string[][] {
  return options.flatMap(
    ({ name, type: { form }, description, defaultValue, limits, required, needed, hostOnly }) => {
      const initial = defaultValue === undefined || defaultValue === '' ? '' : code(defaultValue);
      const unlessRequired = needed === true ? 'needed' : initial;
      const row = [
        code(prefix + name),
        typeName(form) + range(limits),
        required ? 'required' : unlessRequired,
        description + (hostOnly ? ' _Not on .NET._' : ''),
      ];
      const [inner, step] = nestedIn(form) ?? [];
      return inner ? [row, ...rows(factsOf(inner), `${prefix}${name}${step}.`)] : [row];
    },
  );
}

function nestedIn(form: OptionForm, step = ''): [OptionsClass, string] | undefined {
  if (form.kind === 'options') return [form.of, step];
  if (form.kind === 'list') return nestedIn(form.of, `${step}[]`);
  return form.kind === 'map' ? nestedIn(form.of, `${step}.*`) : undefined;
}

function typeName(form: OptionForm): string {
  if (form.kind === 'choice') return form.members.map(code).join(', ');
  if (form.kind === 'list' || form.kind === 'map')
    return form.of.kind === 'options' ? form.kind : `${form.kind} of ${typeName(form.of)}`;
  return { options: 'map', transformations: 'nodes' }[form.kind] ?? form.kind;
}

function range({ minimum, maximum, exclusiveMinimum }: OptionFacts['limits']): string {
  const limits = {
    from: minimum,
    above: exclusiveMinimum,
    [minimum === undefined ? 'up to' : 'to']: maximum,
  };
  return Object.entries(limits)
    .map(([word, limit]) => (limit === undefined ? '' : ` ${word} ${limit}`))
    .join('');
}
