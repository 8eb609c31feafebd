import type { IncomingMessage, ServerResponse } from 'node:http';
import { type DataflowHost, secrets } from '@dataflow-host/dataflow';
import { answerJson, answerRefusal } from '@dataflow-host/nodes';
import type { AccessPolicy } from '../access/access-policy';

const PROBE = /^\/healthz\/(live|ready)\/?(?:\?|$)/;

/** Answers from what is in memory, and tells whether the request was a probe. `host` is absent while it starts. */
export function answerProbe(
  { url, headers }: IncomingMessage,
  response: ServerResponse,
  access: AccessPolicy,
  host: DataflowHost | undefined,
): boolean {
  const probe = PROBE.exec(url!)?.[1];
  if (!probe) return false;
  const refusal = access.refusal(headers, 'figures');
  const whyNotReady = host ? host.whyNotReady : 'the host is starting';
  if (refusal) answerRefusal(response, refusal);
  else if (probe === 'live' || !whyNotReady) answerJson(response, 200, '{"status":"ok"}');
  else {
    const reason = access.refusal(headers, 'data') ? undefined : secrets.mask(whyNotReady);
    answerJson(response, 503, JSON.stringify({ status: 'error', reason }));
  }
  return true;
}
