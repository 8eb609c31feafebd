import { NodeOptions, Option, TargetPath, types } from '@dataflow-host/pipeline';

export const DEFAULT_RECORDS_PATH = new TargetPath('$.records');

const ON_RECORD_ERROR = ['ToError', 'Discard', 'StopPipeline'] as const;

/** What every node has that works on records. */
export class RecordPathOptions extends NodeOptions {
  @Option(
    types.targetPath,
    'The array of records, or one object. Within `ProcessRecords@1` the default is the record itself.',
  )
  path: TargetPath = DEFAULT_RECORDS_PATH;
}

/** What a node has in which single records can fail. */
export class RecordOptions extends RecordPathOptions {
  @Option(
    types.choice(ON_RECORD_ERROR),
    'What becomes of a record that fails: it goes to the error pipeline, is counted and dropped, or fails the run.',
  )
  onRecordError: (typeof ON_RECORD_ERROR)[number] = 'ToError';
}
