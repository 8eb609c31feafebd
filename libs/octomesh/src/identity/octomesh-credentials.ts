import { ClientCredentials, type ClientCredentialsOptions } from './client-credentials';
import { discoverEndpoint, type Issuer } from './discovery';

/** A client of OctoMesh's identity service. */
export type IdentityOptions = Issuer &
  Pick<ClientCredentialsOptions, 'clientId' | 'clientSecret' | 'onToken'>;

/** The token that OctoMesh's services ask of an adapter. */
export function octoMeshCredentials(options: IdentityOptions & { tenantId: string }): ClientCredentials {
  return new ClientCredentials({
    ...options,
    tokenUrl: () => discoverEndpoint(options, 'token_endpoint'),
    scope: 'octo_api',
    // Without it, the client is looked up in the system tenant.
    parameters: { acr_values: `tenant:${options.tenantId}` },
  });
}
