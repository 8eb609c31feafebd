import { readdir, readFile, writeFile } from 'node:fs/promises';
import { packageOf } from './bundle.mjs';

/** Gathers the licences of all packages that have code in these bundles. */
export async function writeNotices(metafiles) {
  const files = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0));
  const folders = new Set(files.flatMap((file) => packageOf(file)?.folder ?? []));
  const notices = new Set(await Promise.all([...folders].map(noticeOf)));
  await writeFile(
    'dist/THIRD-PARTY-NOTICES.txt',
    ['The files in this folder hold code of these packages.', ...[...notices].sort()].join(
      `\n\n${'='.repeat(80)}\n`,
    ),
  );
}

async function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|copying)\b/i.test(file));
  if (!license && files.length === 0) throw new Error(`${name} is bundled, but states no licence`);
  const texts = await Promise.all(files.map((file) => readFile(`${folder}/${file}`, 'utf8')));
  const title = [`${name} ${version}`, license, author?.name ?? author].filter(Boolean).join(', ');
  return [title, ...texts.map((text) => text.trim())].join('\n\n');
}
