// Set these when the start is over: a changed flag makes V8 refuse all cached code, Node's own included.
import { setFlagsFromString } from 'node:v8';

export function tuneCollector(): void {
  // V8 would let the heap grow to four times what is in use, with batches that were flushed long ago. Much
  // less than this, and a small heap is collected in full many times a second.
  setFlagsFromString('--heap-growing-percent=150');
  // After one large document, V8 would take the objects of all later ones for long-lived.
  setFlagsFromString('--no-allocation-site-pretenuring');
}

/**
 * For a host that soon exits. Node.js 20 would spend half a second of CPU on optimizing code that runs once per
 * batch. Later versions lack this flag.
 */
export function optimizeOnlyHotCode(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=600000');
}
