import { type TObject, type TSchema, Type } from '@sinclair/typebox';
import { version } from '../../../../../package.json';
import * as Api from './api-types';
import { flag, listOf, optional, text } from './schemas/common.schema';

interface Operation {
  readonly route: `${'GET' | 'POST'} /${string}`;
  readonly operationId: string;
  readonly summary: string;
  readonly query?: TObject;
  readonly body?: TSchema;
  readonly answer: TSchema;
}

const PATH_PARAMETERS: Record<string, string> = {
  id: "The pipeline's id from the overview or, where that is unique, its name or rtId",
  message: 'The id of a set-aside message',
};

// prettier-ignore
const OPERATIONS: readonly Operation[] = [
  { route: 'GET /overview', operationId: 'getOverview', answer: Api.Overview,
    query: Type.Object({ brief: optional(flag("Leave out each pipeline's 'replica', which has its nodes")) }),
    summary: 'All replicas, and all DataFlows with their graphs and figures' },
  { route: 'GET /search', operationId: 'search', answer: Api.SearchResult,
    query: Type.Object({ q: text('A business key or a trace id') }),
    summary: 'The recent runs of one business key or trace, in all pipelines and replicas' },
  { route: 'GET /pipelines/{id}', operationId: 'getPipeline', answer: Api.PipelineView,
    summary: "A pipeline's state and figures" },
  { route: 'GET /pipelines/{id}/nodes', operationId: 'getNodes', answer: Api.NodeTree,
    summary: 'Its nodes, with the counts of all replicas' },
  { route: 'GET /pipelines/{id}/runs', operationId: 'listRuns', answer: listOf(Api.RunView),
    summary: 'The latest runs, newest first' },
  { route: 'GET /pipelines/{id}/errors', operationId: 'listErrors', answer: listOf(Api.ErrorView),
    summary: 'The latest error records, newest first' },
  { route: 'POST /pipelines/{id}/pause', operationId: 'pause', answer: Api.PipelineView,
    summary: 'Stop the triggers' },
  { route: 'POST /pipelines/{id}/resume', operationId: 'resume', answer: Api.PipelineView,
    summary: 'Start the triggers again' },
  { route: 'POST /pipelines/{id}/trial', operationId: 'trial', body: Api.TrialRequest, answer: Api.TrialResult,
    summary: 'Run the nodes without side effects. A run that fails is still a 200' },
  { route: 'GET /pipelines/{id}/set-aside', operationId: 'listSetAside', query: Api.SetAsideQuery, answer: listOf(Api.SetAsideView),
    summary: 'Messages that were set aside, oldest first' },
  { route: 'POST /pipelines/{id}/set-aside/replay', operationId: 'replay', body: Api.ReplayRequest, answer: Api.ReplayResult,
    summary: 'Hand messages back to the pipeline' },
  { route: 'POST /pipelines/{id}/set-aside/purge', operationId: 'purge', body: Api.PurgeRequest, answer: Api.PurgeResult,
    summary: 'Delete messages' },
  { route: 'GET /pipelines/{id}/set-aside/{message}', operationId: 'getSetAside', answer: Api.SetAsideContent,
    summary: 'One message, whole' },
  { route: 'POST /pipelines/{id}/set-aside/{message}/replay', operationId: 'mendAndReplay', body: Api.MendedMessage, answer: Api.ReplayResult,
    summary: 'Replay one message with other content' },
];

export function openApiDocument(): object {
  const schemas: Record<string, unknown> = {};
  /** Moves each schema that has an `$id` to the components, and refers to it there. */
  const withRefs = (schema: unknown): unknown =>
    JSON.parse(JSON.stringify(schema), (_, value: Partial<TSchema> | null) => {
      const name = value?.$id ?? (value?.$ref as string | undefined);
      if (value?.$id) schemas[value.$id] = { ...value, $id: undefined };
      return name ? { $ref: `#/components/schemas/${name}` } : value;
    });
  const content = (schema: TSchema): object => ({ 'application/json': { schema: withRefs(schema) } });

  const paths: Record<string, Record<string, object>> = {};
  for (const { route, query, body, answer, ...about } of OPERATIONS) {
    const [method, path] = route.split(' ') as [string, string];
    (paths[`/api${path}`] ??= {})[method.toLowerCase()] = {
      ...about,
      parameters: [...pathParameters(path), ...(query ? queryParameters(query) : [])],
      requestBody: body && { required: true, content: content(body) },
      responses: {
        200: { description: about.summary, content: content(answer) },
        default: { description: 'Why the request failed', content: content(Api.ApiError) },
      },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'dataflow-host inspection API', version },
    // Relative to this document, so that it holds under a path prefix too.
    servers: [{ url: '..' }],
    // The token is needed only by a host that has one.
    security: [{ token: [] }, {}],
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function pathParameters(path: string): object[] {
  return Object.entries(PATH_PARAMETERS)
    .filter(([name]) => path.includes(`{${name}}`))
    .map(([name, description]) => ({ name, in: 'path', required: true, description, schema: text() }));
}

function queryParameters({ properties, required = [] }: TObject): object[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name) && schema.default === undefined,
    schema,
  }));
}
