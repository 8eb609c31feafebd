import {
  type Json,
  JsonObject,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  Shape,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { ArrayNotEmpty, IsNotEmpty } from 'class-validator';
import { recordSink } from '../connector';
import { field } from '../records/field-option';
import { RecordOptions } from '../records/record.options';
import { type TimeZone, timeZoneName } from '../values';
import { PostgresWriter } from './postgres-writer';
import { POSTGRES_CONFIGURATION } from './postgres.configuration';
import { PostgresConnector } from './postgres.connector';
import { RunLookups } from './run-lookups';

class ToPostgresOptions extends RecordOptions {
  @Option(types.text, POSTGRES_CONFIGURATION, { required: true })
  configuration!: string;

  @Option(types.text, 'The table, which must exist. It may begin with a schema.', { required: true })
  @IsNotEmpty()
  table!: string;

  @Option(types.listOf(types.text), 'The columns of a unique index. The default is the primary key.')
  @ArrayNotEmpty()
  key?: string[];

  @Option(
    types.mapOf(field),
    'The field or path for each column. By default each field goes to the column of its name.',
  )
  columns?: Map<string, Path>;

  @Option(
    timeZoneName,
    'The zone of times that have none, such as `Europe/Vienna`, for `timestamptz` columns.',
  )
  timeZone?: TimeZone;
}

@PipelineNode({
  type: 'ToPostgres@1',
  summary:
    'Writes records to a PostgreSQL table, updating the rows whose key is there already. ' +
    'A row that the database refuses fails alone. During an outage the node waits.',
  options: ToPostgresOptions,
  hostOnly: true,
  countsRecords: true,
  isSink: true,
})
export class ToPostgresNode implements Transformation<ToPostgresOptions> {
  constructor(private readonly connector: PostgresConnector) {}

  compile(options: ToPostgresOptions, scope: NodeScope<ToPostgresOptions>): Step {
    const { table, key, columns, timeZone } = options;
    if (columns?.size === 0) scope.error('Name at least one column, or leave the option out', 'columns');
    const writer = new PostgresWriter(
      { table, key, columns: [...(columns?.keys() ?? [])], timeZone },
      columns ? compileRow(columns) : (record) => record,
    );
    const connection = this.connector.named(options.configuration, scope);
    const step = recordSink(options, scope.node, connection, (...attempt) => writer.write(...attempt), {
      table,
    });
    return (context) => Promise.resolve(step(context)).finally(() => RunLookups.forget(context.run));
  }
}

function compileRow(columns: Map<string, Path>): (record: Json) => Json {
  const shape = new Shape([...columns.keys()]);
  const paths = [...columns.values()];
  return (record) =>
    JsonObject.ofShape(
      shape,
      paths.map((path) => path.first(record) ?? null),
    );
}
