import type { CkType } from '@dataflow-host/octomesh';
import type { DataContext, Json, JsonObject, Outside } from '@dataflow-host/pipeline';
import type { AssociationUpdate, EntityUpdate } from '../documents/updates';

export interface Filter {
  readonly attributePath: string;
  /** As the API spells it, such as `NOT_EQUALS`. */
  readonly operator: string;
  readonly comparisonValue: Json;
}

export interface EntityQuery {
  readonly ckTypeId: string;
  readonly rtIds?: readonly string[];
  readonly filters?: readonly Filter[];
  readonly sortOrders?: readonly { readonly attributeName: string; readonly sortOrder: string }[];
  readonly skip?: number;
  readonly take?: number;
}

export interface TargetQuery {
  readonly originCkTypeId: string;
  readonly originRtIds: readonly string[];
  readonly roleId: string;
  readonly direction: 'Inbound' | 'Outbound' | 'Any';
  readonly targets: Pick<EntityQuery, 'ckTypeId' | 'filters' | 'sortOrders'>;
}

export interface Found {
  /** Before `skip` and `take`. */
  readonly totalCount: Json;
  readonly entities: readonly JsonObject[];
}

export interface FoundTargets extends Found {
  readonly originRtId: Json;
  readonly originCkTypeId: Json;
}

/** What is stored together or not at all. It has one update for each entity. */
export interface Batch {
  readonly entities: readonly EntityUpdate[];
  readonly associations: readonly AssociationUpdate[];
}

/** OctoMesh's asset repository as the nodes see it. Entities have the form that they have in documents. */
export interface Repository {
  /** Needs no promise once the type is known, so that a loop that builds updates stays quick. */
  type(ckTypeId: string, context: DataContext): CkType | Promise<CkType>;
  find(query: EntityQuery, context: DataContext): Promise<Found>;
  findTargets(query: TargetQuery, context: DataContext): Promise<FoundTargets[]>;
  /** Gives the real id for each provisional one. */
  apply(batch: Batch, context: DataContext): Promise<ReadonlyMap<string, string>>;
}

/** A pipeline test brings its own repository. */
export interface OutsideWithRepository extends Outside {
  readonly repository?: Repository;
}
