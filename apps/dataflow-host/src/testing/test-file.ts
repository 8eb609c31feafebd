import {
  type Json,
  type NodeInfo,
  Option,
  type OptionsClass,
  type OptionType,
  types,
  type Yaml,
} from '@dataflow-host/pipeline';
import { IsNotEmpty, Max, Min } from 'class-validator';
import { RepositoryStub } from './repository-stub';

/** `output: null` expects null, where for other options null means unset. */
const value: OptionType<Json> = { ...types.json, readsNull: true };
/** An empty `events:` is refused, where it would leave the events unchecked. */
const listOf = <T extends object>(optionsClass: OptionsClass<T>): OptionType<T[]> => ({
  ...types.listOf(types.nested(optionsClass)),
  readsNull: true,
});

const instant = types.scalarType({ kind: 'text' }, (written) => {
  const time = /^\d{4}-\d\d-\d\dT.*(?:Z|[+-]\d\d:\d\d)$/.test(written) ? Date.parse(written) : NaN;
  if (Number.isNaN(time))
    throw new Error(`'${written}' is not a time with an offset, such as 2027-03-28T02:30:00+02:00`);
  return time;
});

const ERROR_KINDS = ['Outage', 'Transient', 'Final'] as const;
const NODE = "The node's description or type.";

export function isNamed({ type, description }: NodeInfo, name: string): boolean {
  return name === type || name === description;
}

class ReplyStub {
  @Option(types.text, 'The awaited pipeline: a name or an rtId. Without it, any.')
  from?: string;

  @Option(types.json, 'Its final document.')
  result?: Json;

  @Option(types.text, 'Its failure, instead of a result.')
  error?: string;

  @Option(types.boolean, 'Waiting can mend that failure.')
  transient = false;
}

export class HttpStub {
  @Option(types.text, 'The method. Without it, any.')
  method?: string;

  @Option(types.text, 'The whole URL, or its path. Without a `?`, any query fits. Without it, any URL.')
  url?: string;

  @Option(types.integer, 'The status of the answer.')
  @Min(200)
  @Max(599)
  status = 200;

  @Option(types.mapOf(types.text), 'The headers of the answer.')
  headers = new Map<string, string>();

  @Option(types.json, 'The body of the answer: text as it stands, and all else as JSON.')
  body?: Json;

  @Option(types.text, 'A network error after the request was sent, instead of an answer.')
  error?: string;

  @Option(types.boolean, 'The server cannot be reached, so the request is not sent.')
  down = false;
}

export class NodeStub {
  @Option(types.text, NODE, { required: true })
  node!: string;

  @Option(value, 'What it writes to its `targetPath`, or else the document that it leaves.')
  result?: Json;

  @Option(types.text, 'Its failure, instead of a result.')
  error?: string;

  @Option(types.boolean, 'Waiting can mend that failure.')
  transient = false;
}

export class KeptKey {
  @Option(types.text, `${NODE} It is needed if there are several.`)
  node?: string;

  @Option(types.text, 'The key.', { required: true })
  key!: string;

  @Option(value, 'What `Remember@1` keeps, or `done` or `unknown` for `Once@1`. Null is a free key.', {
    required: true,
  })
  value!: Json;
}

export class ExpectedNode {
  @Option(types.text, NODE, { required: true })
  node!: string;

  @Option(
    types.listOf(value),
    'For each time that it runs: the value at its `path`, or else the document. Objects may have further members.',
    { required: true },
  )
  inputs!: Json[];
}

export class ExpectedResponse {
  @Option(types.integer, 'The status.') status?: number;
  @Option(types.mapOf(types.text), 'Some of the headers.') headers?: Map<string, string>;
  @Option(value, 'The body.') body?: Json;
}

export class ExpectedSchedule {
  @Option(instant, 'From when to look.', { required: true }) after!: number;
  @Option(types.listOf(instant), 'The next times at which the pipeline runs.', { required: true })
  times!: number[];
}

export class ExpectedMessage {
  @Option(types.text, 'The target: a name, an rtId or `broadcast`.')
  to?: string;

  @Option(value, 'What is sent.')
  payload?: Json;
}

export class ExpectedRequest {
  @Option(types.text, 'The method.') method?: string;
  @Option(types.text, 'The whole URL, or its path and query.') url?: string;
  @Option(types.mapOf(types.text), 'Some of the headers.') headers?: Map<string, string>;
  @Option(value, 'The body: JSON if it is sent as such, else text.') body?: Json;
}

export class ExpectedErrorRecord {
  @Option(value, 'The record as it entered the node.') record?: Json;
  @Option(types.text, "The error's code.") code?: string;
  @Option(types.text, "A part of the error's message.") message?: string;
}

export class Expectation {
  @Option(value, 'The final document.')
  output?: Json;

  @Option(value, 'The final document, whose objects may have further members.')
  outputContains?: Json;

  @Option(types.text, 'The run fails, with this code or with this text in its message.')
  @IsNotEmpty()
  error?: string;

  @Option(
    types.choice(ERROR_KINDS),
    'The run fails, and would wait out an `Outage`, be redelivered as `Transient`, or be `Final`.',
  )
  errorKind?: (typeof ERROR_KINDS)[number];

  @Option(types.nested(ExpectedResponse), 'What an HTTP caller gets, also from a run that fails.')
  response?: ExpectedResponse;

  @Option(listOf(ExpectedNode), 'What some nodes are given.')
  nodes?: ExpectedNode[];

  @Option(listOf(KeptKey), 'Some keys of `Once@1` and `Remember@1` after the run.')
  keys?: KeptKey[];

  @Option(types.text, "The input's key under the pipeline's `orderBy`.")
  orderKey?: string;

  @Option(types.nested(ExpectedSchedule), 'When `FromSchedule@1` fires.')
  schedule?: ExpectedSchedule;

  @Option(
    types.listOf(value),
    'All that is stored in the repository, in order: `{kind, ckTypeId, rtId, rtWellKnownName, attributes}` for an entity, ' +
      'and `{kind, roleId, origin, target}` for an association. Members may be left out.',
  )
  changes?: Json[];

  @Option(listOf(ExpectedErrorRecord), 'The records that are rejected. The default is none.')
  errorRecords?: ExpectedErrorRecord[];

  @Option(listOf(ExpectedMessage), 'All events that are sent, in order.')
  events?: ExpectedMessage[];

  @Option(listOf(ExpectedMessage), 'All awaited commands, in order.')
  calls?: ExpectedMessage[];

  @Option(listOf(ExpectedRequest), 'All HTTP requests, in order.')
  requests?: ExpectedRequest[];
}

export class TestCase {
  @Option(types.text, 'What the test shows.', { required: true })
  name!: string;

  @Option(types.text, "Takes the place of the file's `pipeline`.")
  pipeline?: string;

  @Option(types.json, 'The document to start with. The default is `{}`.')
  input?: Json;

  @Option(types.text, 'A JSON file, instead of `input`.')
  inputFile?: string;

  @Option(listOf(ReplyStub), 'Answers to awaited commands.')
  replies: ReplyStub[] = [];

  @Option(listOf(HttpStub), 'Answers to HTTP requests.')
  http: HttpStub[] = [];

  @Option(listOf(NodeStub), 'Nodes that do not run, and what they give instead.')
  nodes: NodeStub[] = [];

  @Option(listOf(KeptKey), 'The keys of `Once@1` and `Remember@1` before the run. The default is none.')
  keys: KeptKey[] = [];

  @Option(types.nested(RepositoryStub), "OctoMesh's asset repository: its model, and what queries find.")
  repository = new RepositoryStub();

  @Option(types.nested(Expectation), 'What must come of the run.', { required: true })
  expect!: Expectation;
}

export class TestFile {
  @Option(types.text, 'A DataFlow or ImportRt file, relative to this file.')
  dataflow?: string;

  @Option(types.text, 'A pipeline file, relative to this file. With `dataflow`, a name or an rtId.')
  pipeline?: string;

  @Option(types.mapOf(types.text), "Variables for the DataFlow file. They win over the shell's.")
  environment = new Map<string, string>();

  @Option(types.mapOf(types.rawYaml), 'The configurations for a pipeline file.')
  configurations?: Map<string, Yaml>;

  @Option(listOf(TestCase), 'The tests.', { required: true })
  tests!: TestCase[];
}
