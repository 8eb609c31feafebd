import type { NodeScope, Path } from '@dataflow-host/pipeline';

/**
 * What a pipeline's text shows of its new entities, for a warning at load. It goes by the last names of paths,
 * since loops put other names in front: an update written to `$.updates.site` is read at `$.full.site.RtId`.
 */
export class NewEntities {
  private readonly idEndings: string[] = [];
  private hasLink = false;

  static of(scope: NodeScope): NewEntities {
    return scope.ofPipeline(NewEntities);
  }

  /** A node may write the id of a new entity to `path`, or to its member `key`. */
  noteId(path: Path, key?: string): void {
    this.idEndings.push([namesOf(path).at(-1), key].filter(Boolean).join('.'));
  }

  noteAssociation(origin: Path | undefined, target: Path | undefined): void {
    const isNew = (path?: Path): boolean =>
      !!path && this.idEndings.some((ending) => `.${namesOf(path).join('.')}`.endsWith(`.${ending}`));
    this.hasLink ||= isNew(origin) && isNew(target);
  }

  /** A batch that is applied makes its entities stored ones, which later batches may link to. */
  noteBatch(scope: NodeScope, hasAssociations: boolean): void {
    if (this.hasLink && hasAssociations)
      scope.warn(
        "This batch may link new entities to each other, which the repository's API cannot store in one transaction, so such a run fails. " +
          'Send the updates with ToPipelineDataEvent@1 to a pipeline on a .NET adapter that holds only ApplyChanges@2',
      );
    this.idEndings.length = 0;
    this.hasLink = false;
  }
}

function namesOf(path: Path): string[] {
  return path.steps.filter((step) => typeof step === 'string');
}
