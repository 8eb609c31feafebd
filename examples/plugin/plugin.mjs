// A node of your own, in plain JavaScript. Try:
//   dataflow-host run examples/plugin --once --plugin examples/plugin/plugin.mjs
import { Logger } from '@nestjs/common';
import { Min } from 'class-validator';
import {
  compileWriter,
  DataError,
  describeJson,
  Option,
  PathTargetOptions,
  PipelineNode,
  types,
} from 'dataflow-host';

class MaskOptions extends PathTargetOptions {
  keep = 4;
}
// JavaScript has no decorator syntax yet, so the decorators are called.
Option(types.integer, 'How many characters stay readable at the end.')(MaskOptions.prototype, 'keep');
Min(0)(MaskOptions.prototype, 'keep');

export class MaskNode {
  logger = new Logger('Mask');

  compile(options) {
    const { path, keep } = options;
    const write = compileWriter(options);
    return (context) => {
      const text = context.read(path);
      if (typeof text !== 'string')
        throw new DataError('WRONG_TYPE', `Expected text, but found ${describeJson(text)}`);
      const characters = [...text];
      const hidden = Math.max(characters.length - keep, 0);
      this.logger.debug(`Hiding ${hidden} characters`);
      write(context, '*'.repeat(hidden) + characters.slice(hidden).join(''));
    };
  }
}
PipelineNode({
  type: 'Mask@1',
  summary: 'Hides all but the end of a text.',
  options: MaskOptions,
  hostOnly: true,
})(MaskNode);
