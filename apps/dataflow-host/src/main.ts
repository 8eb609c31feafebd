import { join } from 'node:path';
import { tuneCollector } from './v8-flags';

// From Node.js 22 on, and only for what is loaded afterwards. Others could write to the default folder in /tmp.
const { enableCompileCache } = process.getBuiltinModule('module') as {
  enableCompileCache?: (folder: string) => void;
};
if (process.env.HOME) enableCompileCache?.(join(process.env.HOME, '.cache/dataflow-host/compiled'));

setTimeout(tuneCollector, 1000).unref();

void import('./cli/program').then(({ runCommandLine }) => runCommandLine(process.argv));
