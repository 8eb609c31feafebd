import { version } from '../../../../../package.json';
import { listOf, ref, SCHEMAS } from './openapi-schemas';

const json = (schema: object): object => ({ 'application/json': { schema } });

function operation(operationId: string, summary: string, answer: object, more: object = {}): object {
  const responses = {
    200: { description: summary, content: json(answer) },
    default: { description: 'Why the request failed', content: json(ref('ApiError')) },
  };
  return { operationId, summary, responses, ...more };
}

const body = (name: string): object => ({ requestBody: { required: true, content: json(ref(name)) } });

const ID = {
  name: 'id',
  in: 'path',
  required: true,
  description: "The pipeline's id from the overview or, where that is unique, its name or rtId",
  schema: { type: 'string' },
};
const LIMIT = {
  name: 'limit',
  in: 'query',
  schema: { type: 'integer', minimum: 1, maximum: 1000, default: 100 },
};

const PIPELINE_ROUTES = {
  '': { get: operation('getPipeline', "A pipeline's state and figures", ref('PipelineView')) },
  '/runs': { get: operation('listRuns', "This replica's latest runs, newest first", listOf(ref('RunView'))) },
  '/errors': {
    get: operation(
      'listErrors',
      "This replica's latest error records, newest first",
      listOf(ref('ErrorView')),
    ),
  },
  '/set-aside': {
    get: operation(
      'listSetAside',
      'Messages that were set aside, oldest first',
      listOf(ref('SetAsideView')),
      {
        parameters: [LIMIT],
      },
    ),
  },
  '/set-aside/replay': {
    post: operation(
      'replay',
      'Hand messages back to the pipeline',
      ref('ReplayResult'),
      body('ReplayRequest'),
    ),
  },
  '/pause': { post: operation('pause', 'Stop the triggers in this replica', ref('PipelineView')) },
  '/resume': { post: operation('resume', 'Start the triggers again', ref('PipelineView')) },
  '/trial': {
    post: operation('trial', 'Run the nodes without side effects', ref('TrialResult'), body('TrialRequest')),
  },
};

export const OPENAPI = {
  openapi: '3.1.0',
  info: { title: 'dataflow-host inspection API', version },
  // The token is needed only by a host that has one.
  security: [{ token: [] }, {}],
  paths: {
    '/api/overview': {
      get: operation('getOverview', 'All DataFlows with their graphs and figures', ref('Overview')),
    },
    ...Object.fromEntries(
      Object.entries(PIPELINE_ROUTES).map(([path, item]) => [
        `/api/pipelines/{id}${path}`,
        { parameters: [ID], ...item },
      ]),
    ),
  },
  components: { schemas: SCHEMAS, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
};
