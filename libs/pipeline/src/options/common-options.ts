import { Path } from '../path/path';
import { TargetPath } from '../path/target-path';
import { DOCUMENT_MODES, VALUE_KINDS, WRITE_MODES, type WriteSettings } from '../run/write';
import { Option } from './option.decorator';
import { choice, path, targetPath, text } from './scalar-types';

const SOURCE_PATH = 'What the node works on.';

/** What every node has. */
export class NodeOptions {
  @Option(text, 'The node type and its version.')
  type!: string;

  @Option(text, 'Names the node in errors, counters and traces.')
  description?: string;
}

export class PathOptions extends NodeOptions {
  @Option(path, SOURCE_PATH)
  path: Path = Path.root;
}

export class TargetOptions extends NodeOptions implements WriteSettings {
  @Option(targetPath, 'Where the result goes.')
  targetPath: TargetPath = TargetPath.root;

  @Option(choice(DOCUMENT_MODES), '`Replace` empties the document before the result is written.')
  documentMode: WriteSettings['documentMode'] = 'Extend';

  @Option(choice(WRITE_MODES), 'How the result joins what is at the target already.')
  targetValueWriteMode: WriteSettings['targetValueWriteMode'] = 'Overwrite';

  @Option(choice(VALUE_KINDS), '`Array` wraps the result in an array when it overwrites a named target.')
  targetValueKind: WriteSettings['targetValueKind'] = 'Simple';
}

export class PathTargetOptions extends TargetOptions {
  @Option(path, SOURCE_PATH)
  path: Path = Path.root;
}
