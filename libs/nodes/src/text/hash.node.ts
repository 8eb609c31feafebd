import { hash } from 'node:crypto';
import {
  DataError,
  type NodeScope,
  Option,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { decodeBase64, displayText, eachSource, needingDocument, PerMatchSourceOptions } from '../values';

const ALGORITHMS = ['Md5', 'Sha1', 'Sha256', 'Sha384', 'Sha512'] as const;
const INPUT_FORMATS = ['String', 'Base64'] as const;

class HashOptions extends PerMatchSourceOptions {
  @Option(types.choice(ALGORITHMS), 'The hash function.')
  algorithm: (typeof ALGORITHMS)[number] = 'Md5';

  @Option(
    types.choice(INPUT_FORMATS),
    "`String` hashes the value's UTF-8, and `Base64` the bytes that it encodes.",
  )
  inputFormat: (typeof INPUT_FORMATS)[number] = 'String';
}

@PipelineNode({
  type: 'Hash@1',
  summary: 'Hashes a value in each match, as lower-case hex. Null or missing fails the node.',
  options: HashOptions,
})
export class HashNode implements Transformation<HashOptions> {
  compile(options: HashOptions, scope: NodeScope<HashOptions>): Step {
    const { sourcePath, inputFormat } = options;
    const algorithm = options.algorithm.toLowerCase();
    return needingDocument(
      eachSource(options, scope, (source) => {
        if (source === null) {
          throw new DataError('VALUE_NOT_SET', `There is nothing to hash at '${sourcePath.text}'`);
        }
        const text = displayText(source);
        return hash(algorithm, inputFormat === 'Base64' ? decodeBase64(text, sourcePath) : text);
      }),
    );
  }
}
