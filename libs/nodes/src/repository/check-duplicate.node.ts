import {
  isContainer,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { unlessBlank, valuePath, writerFor, wrongType } from '../values';
import { Repositories } from './access/repositories';
import { selectionOf } from './filters';
import { ckIdOption, IdentityOption } from './options';

class CheckDuplicateOptions extends TargetOptions {
  @Option(ckIdOption, 'The type of the entities, such as `Farm/Pump`.', { required: true })
  ckTypeId!: string;

  @Option(types.text, 'The attribute to compare.', { required: true })
  attributeName!: string;

  @Option(valuePath, 'Where to read the value. A missing or empty one is no duplicate.', { required: true })
  valuePath!: Path;

  @Option(unlessBlank(types.targetPath), 'Where to write the entity that has the value, if there is one.')
  existingEntityPath?: TargetPath;

  @IdentityOption() identity?: string;
}

@PipelineNode({
  type: 'CheckDuplicate@1',
  summary: 'Writes whether an entity in the repository has a value already.',
  options: CheckDuplicateOptions,
})
export class CheckDuplicateNode implements Transformation<CheckDuplicateOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: CheckDuplicateOptions, scope: NodeScope<CheckDuplicateOptions>): Step {
    const {
      ckTypeId,
      attributeName: attributePath,
      valuePath: comparisonValuePath,
      existingEntityPath,
    } = options;
    const fieldFilters = [{ attributePath, operator: 'Equals', comparisonValuePath } as const];
    const repositoryOf = this.repositories.of(scope, options.identity);
    const write = writerFor(options, scope);

    return async (context) => {
      const value = context.read(comparisonValuePath) ?? '';
      if (value === '') return write(context, false);
      // An array would select the entities that have any of its items.
      if (isContainer(value)) throw wrongType(comparisonValuePath, value, 'a single value');
      const repository = repositoryOf(context);
      const query = selectionOf({ fieldFilters }, await repository.type(ckTypeId, context), context);
      const [found] = (await repository.find({ ...query, take: 1 }, context)).entities;
      write(context, found !== undefined);
      if (found && existingEntityPath) context.set(existingEntityPath, found);
    };
  }
}
