import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';

// From Node.js 22 on, and only for what is loaded afterwards. Others could write to the default folder in /tmp.
const { enableCompileCache } = process.getBuiltinModule('module') as {
  enableCompileCache?: (folder: string) => void;
};
if (process.env.HOME) enableCompileCache?.(join(process.env.HOME, '.cache/dataflow-host/compiled'));

// V8 would let the heap grow to four times what is in use, with batches that were flushed long ago. Much
// less than this, and a small heap is collected in full many times a second. It waits until the start is over,
// since a changed flag makes V8 refuse all cached code, Node's own included.
setTimeout(() => setFlagsFromString('--heap-growing-percent=150'), 1000).unref();

void import('./cli/program').then(({ runCommandLine }) => runCommandLine(process.argv));
