import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson, toPlainWith } from '@dataflow-host/pipeline';
import { buildSchema, graphql } from 'graphql';
import { runPipeline } from '../engine/run-pipeline';
import { serve } from '../support/web-server';
import { EntityStore } from './entity-store';
import { FARM, type Model } from './farm-model';

export const schema = buildSchema(readFileSync(join(__dirname, 'schema.graphql'), 'utf8'));

const parseExactly = (text): any =>
  toPlainWith(parseJson(text), ({ text, value }) =>
    /^-?\d+$/.test(text) && !Number.isSafeInteger(value) ? BigInt(text) : value,
  );
const stringifyExactly = (value) =>
  JSON.stringify(value, (_, member) => (typeof member === 'bigint' ? `bigint:${member}` : member)).replace(
    /"bigint:(-?\d+)"/g,
    '$1',
  );

/** OctoMesh's asset service and identity service for the tenant `farm`, on loopback. */
export async function startRepository(model: Model = FARM, port = 0) {
  const store = new EntityStore(model);
  const operations: { name: string; query: string; variables: any }[] = [];
  let tokens = 0;

  /** One request is one transaction. */
  const execute = async ({ query, variables }) => {
    const before =
      query.startsWith('mutation') && structuredClone({ entities: store.entities, links: store.links });
    const result = await graphql({ schema, source: query, variableValues: variables, rootValue: store.root });
    if (result.errors && before) Object.assign(store, before);
    return [200, stringifyExactly(result)];
  };

  const server = await serve(({ url, headers, body }) => {
    if (url === '/.well-known/openid-configuration')
      return [200, JSON.stringify({ issuer: server.url, token_endpoint: `${server.url}/token` })];
    if (url === '/token') {
      const isKnown =
        headers.authorization === `Basic ${btoa('host:s3cret')}` &&
        new URLSearchParams(body).get('acr_values') === 'tenant:farm';
      return isKnown ? [200, `{"access_token":"token-${++tokens}"}`] : [400, '{"error":"invalid_client"}'];
    }
    if (url !== '/tenants/farm/graphQl') return [404];
    if (headers.authorization !== `Bearer token-${tokens}`) return [401];
    const request = parseExactly(body);
    const name = /^\w+ (\w+)/.exec(request.query)[1];
    operations.push({ name, ...request });
    return repository.intercept(name, () => execute(request));
  }, port);

  const repository = {
    url: server.url,
    store,
    operations,
    named: (name) => operations.filter((operation) => operation.name === name),
    /** Replace it to answer in the service's place, or to lose its answer. */
    intercept: (_name: string, answer: () => Promise<any>): any => answer(),
    revokeToken: () => tokens++,
    settings: {
      url: server.url,
      issuerUri: server.url,
      clientId: 'host',
      clientSecret: 's3cret',
      tenantId: 'farm',
    },
  };
  return repository;
}

/** Runs nodes, each written as YAML between braces, with a configuration named `repository`. */
export function runWith(settings: object, nodes: string[], input = '{}', options = {}) {
  const configurations = JSON.stringify({ repository: settings });
  return runPipeline(`transformations: [${nodes.join()}]`, input, { configurations, ...options });
}
