import { setFlagsFromString } from 'node:v8';
import { programForPlugins } from './plugins/plugin-program';

// From Node.js 22 on. It serves only what is loaded afterwards, so the program is imported late.
(process.getBuiltinModule('module') as { enableCompileCache?: () => void }).enableCompileCache?.();

// V8 would let the heap grow to four times what is in use, with batches that were flushed long ago. This
// waits until the start is over, since a changed flag makes V8 refuse all cached code, Node's own included.
setTimeout(() => setFlagsFromString('--heap-growing-percent=50'), 1000).unref();

const { runCommandLine } = (await programForPlugins()) ?? (await import('./cli/program'));
void runCommandLine(process.argv);
