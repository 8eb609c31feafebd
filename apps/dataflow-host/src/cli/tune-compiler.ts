import { setFlagsFromString } from 'node:v8';

/**
 * Node.js 20 has no middle tier, and would spend half a second of CPU on optimizing code that runs once per batch.
 * Later versions lack this flag. Call it when the start is over: a changed flag makes V8 refuse all cached code.
 */
export function optimizeOnlyHotCode(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=600000');
}
