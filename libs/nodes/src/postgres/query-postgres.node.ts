import {
  compileWriter,
  DataError,
  type Json,
  JsonArray,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Run,
  type Step,
  stringifyJson,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { ResultCache } from '../shared/result-cache';
import { type TimeZone, timeZoneName } from '../values';
import { PostgresQuery, type QueryResult, WouldWriteError } from './postgres-query';
import { POSTGRES_CONFIGURATION } from './postgres.configuration';
import { PostgresConnector } from './postgres.connector';
import { RunLookups } from './run-lookups';

const FIRST_WORD = /^(?:[\s(]|--.*\n|\/\*[^]*?\*\/)*([a-z]*)/i;
const MAY_ONLY_READ = ['SELECT', 'WITH', 'VALUES', 'TABLE'];
/** Others, such as BEGIN and SET, would leave their mark on a connection that is shared. */
const WRITES = ['INSERT', 'UPDATE', 'DELETE', 'MERGE', 'CALL', 'REFRESH', 'TRUNCATE'];
/** Functions that are read-only, and are called for a new value each time. */
const MAKES_NEW_VALUES = /\b(?:\w*random\w*|uuid_generate_\w+|uuidv\d|clock_timestamp)\s*\(/i;
const NO_ROWS: QueryResult = { rows: JsonArray.empty, bytes: 0 };

class QueryPostgresOptions extends TargetOptions {
  @Option(types.text, POSTGRES_CONFIGURATION, { required: true })
  configuration!: string;

  @Option(types.text, 'One statement, with `$1`, `$2` and so on for its parameters.', { required: true })
  sql!: string;

  @Option(types.listOf(types.path), 'Where the document has each parameter. One that is missing is NULL.')
  parameters: Path[] = [];

  @Option(
    types.boolean,
    'Gives the one row, or null if there is none, in place of an array. More rows fail the node.',
  )
  singleRow = false;

  @Option(types.integer, 'A query with more rows fails the node.')
  @Min(1)
  @Max(1_000_000)
  maxRows = 10_000;

  @Option(types.double, 'A query that takes longer is cancelled, and fails the node.')
  @Min(0.001)
  @Max(86_400)
  timeoutSeconds = 30;

  @Option(types.duration, 'How long the result for the same parameters is used again, also by other runs.')
  cacheFor?: number;

  @Option(
    timeZoneName,
    'The zone of parameters that have none, and that in which SQL counts days. The latter is UTC by default.',
  )
  timeZone?: TimeZone;
}

@PipelineNode({
  type: 'QueryPostgres@1',
  summary:
    'Runs one SQL statement with parameters from the document, and gives its rows as an array of objects. ' +
    'During an outage the node waits. A dry run changes no data.',
  options: QueryPostgresOptions,
  hostOnly: true,
  readsFromServer: true,
  isSink: true,
})
export class QueryPostgresNode implements Transformation<QueryPostgresOptions> {
  constructor(private readonly connector: PostgresConnector) {}

  compile(options: QueryPostgresOptions, scope: NodeScope<QueryPostgresOptions>): Step {
    const { sql, parameters, maxRows, timeZone, cacheFor } = options;
    const verb = FIRST_WORD.exec(sql)![1]!.toUpperCase();
    if (![...MAY_ONLY_READ, ...WRITES].includes(verb))
      scope.error(`The statement must begin with one of ${[...MAY_ONLY_READ, ...WRITES].join(', ')}`, 'sql');
    // Whether a SELECT or a WITH changes data shows when it is first run read-only.
    let writes = WRITES.includes(verb);
    if (writes && cacheFor) scope.error('A statement that changes data cannot be cached', 'cacheFor');
    const isRepeatable = !MAKES_NEW_VALUES.test(sql);

    const connection = this.connector.named(options.configuration, scope);
    const timeoutMs = options.timeoutSeconds * 1000;
    const query = new PostgresQuery({ sql, parameterCount: parameters.length, maxRows, timeoutMs, timeZone });
    const cache = cacheFor ? new ResultCache<QueryResult>(cacheFor, ({ bytes }) => bytes) : undefined;
    const write = compileWriter(options);

    const change = async (run: Run, values: Json[]): Promise<QueryResult> => {
      if (!run.isDryRun) {
        const changing = connection.use(run, (database) => query.run(database, values, false, run.signal));
        return changing.finally(() => RunLookups.forget(run));
      }
      run.wouldHave({ sql, parameters: JsonArray.of(values) });
      return NO_ROWS;
    };

    const read = (run: Run, values: Json[], key: string): Promise<QueryResult> =>
      connection.use(run, (database) => {
        const load = (): Promise<QueryResult> => query.run(database, values, true, run.signal);
        return cache ? cache.get(key, load) : load();
      });

    const resultFor = (run: Run, values: Json[], isInLoop: boolean): QueryResult | Promise<QueryResult> => {
      if (writes) return change(run, values);
      const key = stringifyJson(JsonArray.of(values));
      const result =
        isInLoop && isRepeatable
          ? RunLookups.of(run).get(`${scope.node.id} ${key}`, () => read(run, values, key))
          : read(run, values, key);
      if (!(result instanceof Promise)) return result;
      return result.catch((error: unknown) => {
        if (!(error instanceof WouldWriteError)) throw error;
        writes = true;
        return change(run, values);
      });
    };

    return (context) => {
      const values = parameters.map((path) => context.read(path) ?? null);
      const finish = ({ rows }: QueryResult): void =>
        write(context, options.singleRow ? onlyRowOf(rows) : rows);
      const result = resultFor(context.run, values, !context.isWholeDocument);
      return result instanceof Promise ? result.then(finish) : finish(result);
    };
  }
}

function onlyRowOf({ items }: JsonArray): Json {
  if (items.length <= 1) return items[0] ?? null;
  throw new DataError('TOO_MANY_ROWS', `The query has ${items.length} rows, but 'singleRow' allows one`);
}
