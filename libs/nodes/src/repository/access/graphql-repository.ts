import {
  type CkType,
  cursorAfter,
  FIND_ENTITIES,
  FIND_TARGETS,
  type GraphQlClient,
  type ModelCache,
  mutationOf,
  RepositoryError,
  stepName,
} from '@dataflow-host/octomesh';
import {
  type DataContext,
  DataError,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeInfo,
  outlastOutage,
  parseJson,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { untilAborted } from '../../connector';
import { stepsOf, typeIdsOf } from './mutation-steps';
import { at, entityFrom, listAt, typeIdOf } from './read-answer';
import type { Batch, EntityQuery, Found, FoundTargets, Repository, TargetQuery } from './repository';

export interface Connection {
  readonly client: GraphQlClient;
  readonly model: ModelCache;
}

/** The repository by its public API, for one node, whose outages it reports. */
export class GraphQlRepository implements Repository {
  constructor(
    private readonly connection: Connection,
    private readonly node: NodeInfo,
    private readonly isHosted: boolean,
  ) {}

  type(ckTypeId: string, context: DataContext): CkType | Promise<CkType> {
    const { model } = this.connection;
    return (
      model.known(ckTypeId) ??
      this.persist(context, true, () => untilAborted(model.type(ckTypeId), context.run.signal))
    );
  }

  async find(query: EntityQuery, context: DataContext): Promise<Found> {
    const { ckTypeId, rtIds, skip = 0, take } = query;
    const data = await this.query(context, FIND_ENTITIES, {
      type: ckTypeId,
      ids: rtIds && JsonArray.of(rtIds),
      ...selectionOf(query),
      first: take === undefined ? undefined : JsonNumber.integer(take),
      after: cursorAfter(skip),
    });
    return this.found(at(data, 'runtime', 'runtimeEntities'), context);
  }

  async findTargets(query: TargetQuery, context: DataContext): Promise<FoundTargets[]> {
    const data = await this.query(context, FIND_TARGETS, {
      type: query.originCkTypeId,
      ids: JsonArray.of(query.originRtIds),
      role: query.roleId,
      target: query.targets.ckTypeId,
      direction: query.direction.toUpperCase(),
      ...selectionOf(query.targets),
    });
    const results: FoundTargets[] = [];
    for (const origin of listAt(data, 'runtime', 'runtimeEntities', 'items')) {
      const found = await this.found(at(origin, 'associations', 'targets'), context);
      results.push({ ...found, originRtId: at(origin, 'rtId')!, originCkTypeId: typeIdOf(origin) });
    }
    return results;
  }

  async apply(batch: Batch, context: DataContext): Promise<Map<string, string>> {
    const { run, effects } = context;
    const steps = stepsOf(batch, await this.types(typeIdsOf(batch), context));
    if (run.isDryRun) return new Map();

    const operation = mutationOf(steps.map(({ step }) => step));
    const variables = stringifyJson(
      JsonObject.fromEntries(steps.map(({ entities }, index) => [stepName(index), entities])),
    );
    // Setting attributes again changes nothing. All else would be stored twice, or be refused the second time.
    const isRepeatable =
      batch.associations.length === 0 && batch.entities.every(({ kind }) => kind === 'Update');
    const send = (): Promise<string> => this.connection.client.mutate(operation, variables, run.signal);
    const data = dataOf(await this.persist(context, isRepeatable, send, effects));

    return new Map(
      steps.flatMap(({ provisionalId }, index): [string, string][] => {
        const [created] = listAt(data, stepName(index), 'runtimeEntities', 'create');
        return provisionalId ? [[provisionalId, at(created, 'rtId') as string]] : [];
      }),
    );
  }

  private async query(
    context: DataContext,
    operation: string,
    variables: Record<string, Json | undefined>,
  ): Promise<Json | undefined> {
    const text = stringifyJson(JsonObject.of(variables));
    return dataOf(
      await this.persist(context, true, () =>
        this.connection.client.query(operation, text, context.run.signal),
      ),
    );
  }

  private async found(connection: Json | undefined, context: DataContext): Promise<Found> {
    const items = listAt(connection, 'items');
    const types = await this.types(items.map(typeIdOf), context);
    return {
      totalCount: at(connection, 'totalCount') ?? JsonNumber.integer(items.length),
      entities: items.map((item) => entityFrom(item, types.get(typeIdOf(item))!)),
    };
  }

  private async types(ckTypeIds: readonly string[], context: DataContext): Promise<Map<string, CkType>> {
    const types = new Map<string, CkType>();
    for (const id of new Set(ckTypeIds)) types.set(id, await this.type(id, context));
    return types;
  }

  /** A run waits while the repository is away, unless someone waits for it: a caller gets the failure at once. */
  private persist<T>(
    context: DataContext,
    isRepeatable: boolean,
    send: () => Promise<T>,
    watcher?: DataContext['effects'],
  ): Promise<T> {
    const { run, effects } = context;
    const once = (): Promise<T> =>
      send().catch((error: unknown) => {
        throw error instanceof RepositoryError ? dataErrorOf(error, isRepeatable) : error;
      });
    const attempt = watcher ? () => watcher.watch(once, isRepeatable) : once;
    const waits = run.outside.canWait || (this.isHosted && !run.isAwaited && !run.isDryRun);
    if (!waits) return attempt();
    return outlastOutage(run, this.node, attempt, (error) => {
      const isOutage = error instanceof DataError && error.code === 'REPOSITORY_UNAVAILABLE';
      if (isOutage) effects?.noteWaiting();
      return isOutage;
    });
  }
}

function dataErrorOf({ kind, message }: RepositoryError, isRepeatable: boolean): DataError {
  if (kind === 'refused') return new DataError('REPOSITORY_REFUSED', message);
  const mayHaveActed = kind === 'unanswered';
  if (!mayHaveActed || isRepeatable)
    return new DataError('REPOSITORY_UNAVAILABLE', message, { isTransient: true, mayHaveActed });
  return new DataError(
    'OUTCOME_UNKNOWN',
    `${message}. The changes may have been stored or not, so they are not sent again. Look in the repository before you replay this`,
    { mayHaveActed },
  );
}

function dataOf(answer: string): Json | undefined {
  return at(parseJson(answer), 'data');
}

function selectionOf({
  filters = [],
  sortOrders = [],
}: TargetQuery['targets']): Record<string, Json | undefined> {
  const listOf = (items: Json[]): Json | undefined => (items.length > 0 ? JsonArray.of(items) : undefined);
  return {
    filter: listOf(filters.map((filter) => JsonObject.of({ ...filter }))),
    sort: listOf(
      sortOrders.map(({ attributeName, sortOrder }) =>
        JsonObject.of({ attributePath: attributeName, sortOrder: sortOrder.toUpperCase() }),
      ),
    ),
  };
}
