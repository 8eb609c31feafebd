import type { Overview, PipelineView } from '@host-api';
import type { History } from '../api/rate-history';
import type { Finding } from './findings';

/** What the page knows of all replicas. */
export interface Fleet {
  readonly overview: Overview;
  readonly history: History;
  readonly findings: readonly Finding[];
  /** The last poll was answered. If not, the figures are old, and there are no rates and no findings. */
  readonly isLive: boolean;
  readonly refresh: () => void;
}

export const pipelinesOf = ({ dataflows }: Overview) => dataflows.flatMap(({ pipelines }) => pipelines);

/** As the API has it: by id, or else by rtId or name. Only the id is sure to be unique. */
export function pipelinesCalled(overview: Overview, written: string): PipelineView[] {
  const wanted = written.toLowerCase();
  return overview.dataflows.flatMap(({ tenantId, pipelines }) =>
    pipelines.filter(({ id, rtId, name }) =>
      [id, rtId, `${tenantId}.${rtId}`, name].some((text) => text.toLowerCase() === wanted),
    ),
  );
}

/** Replicas on one machine have the same name, so they get the end of their id too. */
export function replicaName({ replicas }: Overview, id: string): string {
  const name = replicas.find((replica) => replica.id === id)?.name;
  const isUnique = replicas.filter((replica) => replica.name === name).length === 1;
  return isUnique ? name! : `${name ?? 'gone'} #${id.slice(-4)}`;
}
