import { rm } from 'node:fs/promises';
import { buildBin } from './build-bin.mjs';
import { buildConsole } from './build-console.mjs';
import { buildLibrary } from './build-library.mjs';
import { writeNotices } from './write-notices.mjs';

for (const folder of ['bin', 'lib', 'console']) await rm(`dist/${folder}`, { recursive: true, force: true });

const results = await Promise.all([buildBin(), buildLibrary(), buildConsole()]);
await writeNotices(results.flat().map(({ metafile }) => metafile));
