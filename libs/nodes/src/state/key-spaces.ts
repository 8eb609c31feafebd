import { DEFAULT_SETTINGS, HOST_SETTINGS, type HostSettings } from '@dataflow-host/dataflow';
import { NodeOptions, type NodeScope, Option, type Path, types } from '@dataflow-host/pipeline';
import { Inject, Injectable, Optional } from '@nestjs/common';
import { PostgresConnector } from '../postgres/postgres.connector';
import { optionalText } from '../values';
import { FolderStore } from './folder.store';
import { storable } from './key';
import { KeySpace } from './key-space';
import type { KeyStore } from './key-store';
import { PostgresStore } from './postgres.store';

export const DAY_MS = 86_400_000;

export class KeyOptions extends NodeOptions {
  @Option(types.path, 'Where to read the key. If it is missing, null or blank, the node fails.', {
    required: true,
  })
  keyPath!: Path;

  @Option(
    optionalText,
    "Names the node's keys, so that they outlive any edit. Nodes of one type and name in a DataFlow share their keys. " +
      "Without it, the keys belong to the pipeline and the node's paths.",
  )
  name?: string;
}

/** Gives each node its keys, in the DataFlow's `store` or else in the state folder. */
@Injectable()
export class KeySpaces {
  private readonly folder: FolderStore;
  private usersOfFolder = 0;
  private readonly namesByPipeline = new WeakMap<object, string[]>();

  constructor(
    private readonly postgres: PostgresConnector,
    @Optional() @Inject(HOST_SETTINGS) settings?: HostSettings,
  ) {
    this.folder = new FolderStore((settings ?? DEFAULT_SETTINGS).stateDir);
  }

  /** @param paths What tells the node from others of its type in the pipeline, if it has no `name`. */
  of(scope: NodeScope<KeyOptions>, { name, keyPath }: KeyOptions, paths: readonly Path[]): KeySpace {
    const { hosting, node } = scope;
    if (!keyPath.isDefinite)
      scope.error(`A key is one value, but ${keyPath.text} can match several`, 'keyPath');
    if (!hosting) return new KeySpace(node, '');
    let own = name ?? [hosting.pipelineRtId, ...paths.map(({ text }) => text)].join(' ');
    const names = this.namesByPipeline.get(hosting) ?? [];
    const typed = `${node.type} ${own}`;
    const earlier = names.filter((other) => other === typed).length;
    this.namesByPipeline.set(hosting, [...names, typed]);
    if (!name && earlier > 0) {
      own += ` ${earlier + 1}`;
      scope.warn(
        `Only its position tells this ${node.type} from another, and an edit could swap their keys. Give each a 'name'.`,
      );
    }
    const space = `${scope.tenantId?.toLowerCase()} ${hosting.dataflowRtId} ${node.type} ${own}`;
    return new KeySpace(node, storable(space), this.storeFor(scope, hosting));
  }

  private storeFor(
    scope: NodeScope<KeyOptions>,
    { store, hasReplicas }: NonNullable<NodeScope['hosting']>,
  ): KeyStore {
    if (store !== undefined) return new PostgresStore(this.postgres.named(store, scope));
    if (hasReplicas)
      scope.error(
        `With a broker, several hosts can run this pipeline, and ${scope.node.type} needs a store that they share. ` +
          "Set 'store' in the DataFlow file to the name of a PostgreSQL configuration.",
      );
    return this.inFolder(scope);
  }

  /** The file is open from the first use until the last pipeline that has used it stops. */
  private inFolder(scope: NodeScope<KeyOptions>): KeyStore {
    let isUser = false;
    const used = (): FolderStore => {
      if (!isUser) this.usersOfFolder++;
      isUser = true;
      return this.folder;
    };
    scope.onClose(() => {
      const wasLast = isUser && --this.usersOfFolder === 0;
      isUser = false;
      return wasLast ? this.folder.close() : undefined;
    });
    return { read: (...args) => used().read(...args), write: (...args) => used().write(...args) };
  }
}
