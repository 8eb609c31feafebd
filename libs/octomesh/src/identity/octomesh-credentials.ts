import { ClientCredentials, type ClientCredentialsOptions } from './client-credentials';
import { askIdentityServer, TokenError } from './token-request';

/** A client of OctoMesh's identity service. */
export interface IdentityOptions extends Pick<
  ClientCredentialsOptions,
  'clientId' | 'clientSecret' | 'onToken'
> {
  readonly issuerUri: string;
  /** Further names that the service may give itself, as when it is reached by an address within the cluster. */
  readonly additionalIssuers?: readonly string[];
}

/** The token that OctoMesh's services ask of an adapter. */
export function octoMeshCredentials(options: IdentityOptions & { tenantId: string }): ClientCredentials {
  return new ClientCredentials({
    ...options,
    tokenUrl: () => discoverTokenUrl(options),
    scope: 'octo_api',
    // Without it, the client is looked up in the system tenant.
    parameters: { acr_values: `tenant:${options.tenantId}` },
  });
}

const withoutSlash = (url: string): string => url.replace(/\/$/, '');

async function discoverTokenUrl({ issuerUri, additionalIssuers = [] }: IdentityOptions): Promise<string> {
  const url = new URL(`${withoutSlash(issuerUri)}/.well-known/openid-configuration`);
  const { issuer, token_endpoint: tokenUrl } = await askIdentityServer(url, {});
  const refusal = (reason: string) => new TokenError(`The identity server at ${issuerUri} ${reason}`, false);

  if (typeof issuer !== 'string' || typeof tokenUrl !== 'string' || !URL.canParse(tokenUrl))
    throw refusal('names no issuer or no token endpoint');
  if (![issuerUri, ...additionalIssuers].map(withoutSlash).includes(withoutSlash(issuer)))
    throw refusal(`calls itself ${issuer}. If that is right, add it to the additional issuers`);
  if (url.protocol === 'https:' && new URL(tokenUrl).protocol !== 'https:')
    throw refusal(`names a token endpoint without TLS, ${tokenUrl}`);
  return tokenUrl;
}
