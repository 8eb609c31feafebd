import { codeOf } from '@dataflow-host/common';
import type { JWK, JWTPayload, JWTVerifyGetKey } from 'jose';
import { discoverEndpoint } from './discovery';
import { askIdentityServer, TokenError } from './token-request';

const AUDIENCE = 'octoAPI';
const CLOCK_TOLERANCE_SECONDS = 30;
/** A key that the service has withdrawn is trusted for no longer than this, while the service can be reached. */
const KEEP_KEYS_MS = 10 * 60_000;
/** Callers cannot make the host ask more often than this. */
const SHORTEST_REST_MS = 1000;

/** Who a token says that its bearer is. */
export interface Principal {
  readonly subjectId?: string;
  readonly tenantId?: string;
  readonly email?: string;
  readonly name?: string;
  readonly roles: readonly string[];
}

/** Checks the tokens that callers get from OctoMesh's identity service. */
export class CallerTokens {
  private keys?: Promise<JWTVerifyGetKey>;
  private askedAt = -Infinity;
  private lastKeys?: JWTVerifyGetKey;

  /** @param onFailure Told when the keys cannot be fetched. */
  constructor(
    private readonly authorityUrl: string,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Throws `TokenError` if the service's keys cannot be had, and another error if the token is not valid. */
  async verify(token: string): Promise<Principal> {
    const { jwtVerify } = await import('jose');
    const issuer = this.authorityUrl.replace(/\/$/, '');
    const { payload } = await jwtVerify(token, this.keyFor, {
      issuer: [`${issuer}/`, issuer],
      audience: AUDIENCE,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    return principalOf(payload);
  }

  private readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    // No caller waits for a routine renewal.
    void this.keysAskedWithin(KEEP_KEYS_MS);
    const keys = this.lastKeys ?? (await this.keysAskedWithin(SHORTEST_REST_MS));
    try {
      return await keys(header, token);
    } catch (error) {
      if (codeOf(error) !== 'ERR_JWKS_NO_MATCHING_KEY') throw error;
      // The service may have begun to use a new key.
      const renewed = await this.keysAskedWithin(SHORTEST_REST_MS).catch(() => keys);
      return renewed(header, token);
    }
  };

  private keysAskedWithin(ms: number): Promise<JWTVerifyGetKey> {
    if (!this.keys || performance.now() - this.askedAt > ms) {
      this.askedAt = performance.now();
      this.keys = this.fetchKeys();
      this.keys.then((keys) => (this.lastKeys = keys), this.onFailure);
    }
    return this.keys;
  }

  private async fetchKeys(): Promise<JWTVerifyGetKey> {
    const { createLocalJWKSet } = await import('jose');
    const url = new URL(await discoverEndpoint({ issuerUri: this.authorityUrl }, 'jwks_uri'));
    const { keys } = await askIdentityServer(url, {});
    if (!Array.isArray(keys))
      throw new TokenError(`The identity server at ${url.origin} gave no keys`, false);
    return createLocalJWKSet({ keys: keys as JWK[] });
  }
}

function principalOf(claims: JWTPayload): Principal {
  const texts = (name: string): string[] =>
    [claims[name]].flat().filter((value) => typeof value === 'string');
  const tenants = texts('tenant_id');
  return {
    subjectId: claims.sub,
    tenantId: tenants.length === 1 ? tenants[0] : undefined,
    email: texts('email')[0],
    name: texts('name')[0],
    roles: texts('role'),
  };
}
