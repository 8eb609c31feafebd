import 'reflect-metadata';
import { setFlagsFromString } from 'node:v8';
import { runCommandLine } from './cli/program';

// V8 would let the heap grow to four times what is in use, with batches that were flushed long ago.
setFlagsFromString('--heap-growing-percent=50');

void runCommandLine(process.argv);
