import { askIdentityServer, TokenError } from './token-request';

export interface Issuer {
  readonly issuerUri: string;
  /** Further names that the service may give itself, as when it is reached by an address within the cluster. */
  readonly additionalIssuers?: readonly string[];
}

const withoutSlash = (url: string): string => url.replace(/\/$/, '');

/** One of the URLs in the service's OpenID discovery document. */
export async function discoverEndpoint(
  { issuerUri, additionalIssuers = [] }: Issuer,
  name: 'token_endpoint' | 'jwks_uri',
): Promise<string> {
  const url = new URL(`${withoutSlash(issuerUri)}/.well-known/openid-configuration`);
  const { issuer, [name]: endpoint } = await askIdentityServer(url, {});
  const refusal = (reason: string) => new TokenError(`The identity server at ${issuerUri} ${reason}`, false);

  if (typeof issuer !== 'string' || typeof endpoint !== 'string' || !URL.canParse(endpoint))
    throw refusal(`names no issuer or no ${name}`);
  if (![issuerUri, ...additionalIssuers].map(withoutSlash).includes(withoutSlash(issuer)))
    throw refusal(`calls itself ${issuer}. If that is right, add it to the additional issuers`);
  if (url.protocol === 'https:' && new URL(endpoint).protocol !== 'https:')
    throw refusal(`names a ${name} without TLS, ${endpoint}`);
  return endpoint;
}
