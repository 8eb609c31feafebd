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
import { field } from '../records/field-option';
import { recordStep } from '../records/record-batch';
import { RecordOptions } from '../records/record.options';
import { optionalText } from '../values';
import { PostgresDatabase } from './postgres-database';
import { PostgresWriter } from './postgres-writer';

// The message leaves the text out, since it holds the password.
const databaseUrl = types.scalarType({ kind: 'text' }, (written) => {
  if (/^postgres(?:ql)?:\/\//.test(written) && URL.canParse(written.replace('@/', '@host/'))) return written;
  throw new Error(
    'expected postgres://user:password@host:port/database, with / ? # in the password URL-encoded',
  );
});

class PostgresConfiguration {
  @Option(databaseUrl, 'The database, as `postgres://user:password@host:port/database`.', { required: true })
  url!: string;

  @Option(optionalText, 'The password as it is, in place of one in the URL.')
  password?: string;
}

class ToPostgresOptions extends RecordOptions {
  @Option(types.text, 'The configuration with the `url`, and optionally the `password`.', { required: true })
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
  compile(options: ToPostgresOptions, scope: NodeScope<ToPostgresOptions>): Step {
    const { table, key, columns } = options;
    if (columns?.size === 0) scope.error('Name at least one column, or leave the option out', 'columns');
    const configuration = scope.configuration(options.configuration, PostgresConfiguration);
    const database = new PostgresDatabase(() => connectionString(configuration()));
    scope.onClose(() => database.close());
    const writer = new PostgresWriter(
      database,
      { table, key, columns: [...(columns?.keys() ?? [])] },
      scope.node,
    );
    const toRow = columns && compileRow(columns);

    return recordStep(options, scope.node, (batch) => {
      const { run, records } = batch;
      if (!run.isDryRun && records.length > 0)
        return writer.write(batch, toRow ? records.map(toRow) : records);
    });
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

function connectionString({ url, password }: PostgresConfiguration): string {
  if (password === undefined) return url;
  return `${url}${url.includes('?') ? '&' : '?'}password=${encodeURIComponent(password)}`;
}
