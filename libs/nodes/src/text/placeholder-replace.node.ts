import {
  needed,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { codecs, readAs, toUpper, valuePath, writerFor } from '../values';

const PLACEHOLDER = /\$\{([^{}]*)\}/g;

class ReplaceRule {
  @Option(types.text, 'The name between `${` and `}`, in any letter case.', { needed: true })
  placeholder?: string;

  @Option(valuePath, 'The text that takes its place. Null or missing gives empty text.')
  path: Path = Path.root;
}

class PlaceholderReplaceOptions extends TargetOptions {
  @Option(valuePath, 'The template. If it is blank, null or missing, nothing is written.')
  path: Path = Path.root;

  @Option(types.listOf(types.nested(ReplaceRule)), 'The placeholders to fill in. Others stay as they are.')
  replaceRules: ReplaceRule[] = [];
}

@PipelineNode({
  type: 'PlaceholderReplace@1',
  summary:
    'Fills in the `${name}` placeholders of a template that is in the document. Inserted text is not searched again.',
  options: PlaceholderReplaceOptions,
})
export class PlaceholderReplaceNode implements Transformation<PlaceholderReplaceOptions> {
  compile(options: PlaceholderReplaceOptions, scope: NodeScope<PlaceholderReplaceOptions>): Step {
    const { path, replaceRules } = options;
    const names = replaceRules.map(({ placeholder }) => placeholder && toUpper(placeholder));
    const write = writerFor(options, scope);

    return (context) => {
      const template = readAs(codecs.String, context, path);
      if (!template?.trim()) return;
      for (const name of names) needed(name, 'placeholder');
      const texts = replaceRules.map((rule) => readAs(codecs.String, context, rule.path) ?? '');
      write(
        context,
        template.replace(
          PLACEHOLDER,
          (written, name: string) => texts[names.indexOf(toUpper(name))] ?? written,
        ),
      );
    };
  }
}
