import { HOST_SETTINGS, type HostSettings, type RepositorySettings } from '@dataflow-host/dataflow';
import { GraphQlClient, ModelCache, octoMeshCredentials } from '@dataflow-host/octomesh';
import { type DataContext, DataError, type NodeScope, Option } from '@dataflow-host/pipeline';
import { Inject, Injectable, Optional } from '@nestjs/common';
import { Matches } from 'class-validator';
import { LRUCache } from 'lru-cache';
import { optionalText } from '../../values';
import { type Connection, GraphQlRepository } from './graphql-repository';
import type { OutsideWithRepository, Repository } from './repository';

const CONFIGURATION = 'repository';
const NO_URL = `There is no repository to ask: set --repository, or 'url' in a configuration named '${CONFIGURATION}'`;
/** Enough for every tenant and account of a host. Those that a reload has replaced drop out in time. */
const MOST_CONNECTIONS = 1000;
const HTTP_URL = /^https?:\/\/[^\s/@]+(?:\/\S*)?$/i;

/** Beyond `url`, these are the settings of OctoMesh's `ServiceAccountConfiguration`. */
class RepositoryConfiguration {
  @Option(optionalText, 'The asset service. The default is `--repository`.')
  @Matches(HTTP_URL, { message: "The repository's url must begin with http:// or https://" })
  url?: string;

  @Option(optionalText, 'The identity service.')
  @Matches(HTTP_URL, { message: 'The issuerUri must begin with http:// or https://' })
  issuerUri?: string;

  @Option(optionalText, 'The client.') clientId?: string;
  @Option(optionalText, 'Its secret.') clientSecret?: string;
  @Option(optionalText, "The default is the DataFlow's tenant.") tenantId?: string;
}

type ConnectionSettings = RepositorySettings & { readonly url: string; readonly tenantId: string };

export type RepositoryOf = (context: DataContext) => Repository;

/** Finds each node its repository. Nodes with the same settings share a token and a model, also across reloads. */
@Injectable()
export class Repositories {
  private readonly connections = new LRUCache<string, Connection & { tenantId: string }>({
    max: MOST_CONNECTIONS,
  });

  /** @param defaults What the command line says. A command that hosts no DataFlow sets it before it compiles. */
  constructor(
    @Optional() @Inject(HOST_SETTINGS) public defaults?: Pick<HostSettings, 'repository' | 'tenantId'>,
  ) {}

  /** For a node's `compile`. It opens nothing. */
  of(scope: NodeScope, identity?: string): RepositoryOf {
    const settings = this.settingsFor(scope, identity === 'ServiceAccount');
    if (!settings && this.defaults) scope.error(NO_URL);
    let own: Repository | undefined;
    return ({ run }) => {
      const standIn = (run.outside as OutsideWithRepository).repository;
      if (standIn) return standIn;
      if (!settings) throw new DataError('NO_REPOSITORY', NO_URL);
      return (own ??= new GraphQlRepository(
        this.connectionTo(settings),
        scope.node,
        scope.hosting !== undefined,
      ));
    };
  }

  /** The controller says that a tenant's model has changed. */
  forgetModel(tenantId: string): void {
    for (const connection of this.connections.values())
      if (connection.tenantId.toLowerCase() === tenantId.toLowerCase()) connection.model.clear();
  }

  private settingsFor(scope: NodeScope, wantsAccount: boolean): ConnectionSettings | undefined {
    const { repository, tenantId: defaultTenant } = this.defaults ?? {};
    const name = configurationName(scope, wantsAccount || !repository?.identity);
    const {
      url = repository?.url,
      issuerUri,
      clientId,
      clientSecret,
      tenantId,
    } = name ? scope.configuration(name, RepositoryConfiguration)() : new RepositoryConfiguration();
    const account = issuerUri && clientId && clientSecret ? { issuerUri, clientId, clientSecret } : undefined;
    if (!account && (issuerUri || clientId || clientSecret))
      scope.error(`The configuration '${name}' needs issuerUri, clientId and clientSecret, or none of them`);
    // The host's own token goes only to the host's own repository.
    const identity = account ?? (url === repository?.url ? repository?.identity : undefined);
    const tenant = tenantId || scope.tenantId || defaultTenant;
    return url && tenant ? { url, identity, tenantId: tenant } : undefined;
  }

  private connectionTo(settings: ConnectionSettings): Connection {
    const key = JSON.stringify(settings);
    if (!this.connections.has(key)) {
      const { url, identity, tenantId } = settings;
      const credentials = identity && octoMeshCredentials({ ...identity, tenantId });
      const client = new GraphQlClient({ url, tenantId, credentials });
      this.connections.set(key, { client, model: new ModelCache(client), tenantId });
    }
    return this.connections.get(key)!;
  }
}

/** An ImportRt file or the controller gives a pipeline its service account under any name. */
function configurationName(scope: NodeScope, takesAccount: boolean): string | undefined {
  const named = scope.configurationNames().find((name) => name.toLowerCase() === CONFIGURATION);
  if (named || !takesAccount) return named;
  const [account, rival] = scope.configurationNames('issuerUri', 'clientId', 'clientSecret');
  if (rival)
    scope.error(
      `Both '${account}' and '${rival}' are service accounts. Name the one for the repository '${CONFIGURATION}'`,
    );
  return account;
}
