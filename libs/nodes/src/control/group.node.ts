import {
  doNothing,
  NodeOptions,
  Option,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';

class GroupOptions extends NodeOptions {
  @Option(types.text, 'A name for the group.')
  name?: string;

  @Option(types.transformations, 'The nodes of the group.')
  transformations: Step = doNothing;
}

@PipelineNode({
  type: 'Group@1',
  summary: 'Runs its nodes on the same document.',
  options: GroupOptions,
  alwaysRunsBody: true,
})
export class GroupNode implements Transformation<GroupOptions> {
  compile(options: GroupOptions): Step {
    return options.transformations;
  }
}
