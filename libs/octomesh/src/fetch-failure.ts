import { codeOf, messageOf } from '@dataflow-host/common';

/** Why a `fetch` got no answer. Its own message is always "fetch failed". */
export function describeFetchFailure(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  if ((cause as Error).name === 'TimeoutError') return 'it did not answer in time';
  if (!/CERT|SIGNATURE/.test(String(codeOf(cause)))) return messageOf(cause);
  return `its certificate is not trusted (${messageOf(cause)}). For a private authority, set NODE_EXTRA_CA_CERTS`;
}
