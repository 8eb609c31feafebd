import {
  type Json,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  yamlToJson,
} from '@dataflow-host/pipeline';
import { atOption, codecs, optionalText, optionalValuePath, requireAs, writerFor } from '../values';

class GetPipelineConfigOptions extends TargetOptions {
  @Option(optionalText, 'The name, in any letter case. Wins over `wellKnownNamePath`.')
  wellKnownName?: string;

  @Option(optionalValuePath, 'Where to read the name.')
  wellKnownNamePath?: Path;
}

@PipelineNode({
  type: 'GetPipelineConfigByWellKnownName@1',
  summary:
    "Writes one of the DataFlow's configurations into the document. " +
    'Secrets in it then go wherever the document goes, error records and other pipelines included.',
  options: GetPipelineConfigOptions,
  revealsConfigurations: true,
})
export class GetPipelineConfigNode implements Transformation<GetPipelineConfigOptions> {
  compile(options: GetPipelineConfigOptions, scope: NodeScope<GetPipelineConfigOptions>): Step {
    const { wellKnownName: name, wellKnownNamePath: namePath } = options;
    if (!name && !namePath) throw new Error("it needs 'wellKnownName' or 'wellKnownNamePath'");
    const write = writerFor(options, scope);
    const named = (wanted: string): Json => yamlToJson(scope.rawConfiguration(wanted), 'typed');
    const fixed =
      name && scope.isInDataflow ? atOption(scope, 'wellKnownName', () => named(name)) : undefined;
    return (context) => write(context, fixed ?? named(name ?? requireAs(codecs.String, context, namePath!)));
  }
}
