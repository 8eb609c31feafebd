import {
  DataContext,
  Option,
  type Path,
  PipelineNode,
  type Step,
  TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { displayText, eachObject, PerMatchOptions, unlessBlank } from '../values';

class ConcatPart {
  @Option(types.text, 'Fixed text. Wins over `valuePath`.')
  value?: string;

  @Option(
    unlessBlank(types.path),
    'A value in the match or, if that lacks it, in the document. Null or missing adds nothing.',
  )
  valuePath?: Path;
}

class ConcatOptions extends PerMatchOptions {
  @Option(types.listOf(types.nested(ConcatPart)), 'The parts, in order.')
  parts: ConcatPart[] = [];

  @Option(types.targetPath, 'Where the text goes, within each match.')
  concatSubPath: TargetPath = TargetPath.root;
}

@PipelineNode({
  type: 'Concat@1',
  summary: 'Joins text and values into one text, for each match.',
  options: ConcatOptions,
})
export class ConcatNode implements Transformation<ConcatOptions> {
  compile({ path, parts, concatSubPath }: ConcatOptions): Step {
    return eachObject(path, concatSubPath, (match, parent) => {
      const context = new DataContext(parent.run, match, { parent });
      let text = '';
      for (const { value, valuePath: source } of parts)
        text += value ?? displayText(source && context.read(source));
      return text;
    });
  }
}
