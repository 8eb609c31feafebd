// Cuts package.json down to the dependencies that the bundle still loads from node_modules.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const bundle = readdirSync('dist/bin')
  .map((file) => readFileSync(`dist/bin/${file}`, 'utf8'))
  .join('\n');
const imports = bundle.matchAll(/(?:from\s*|import\(?\s*|require\()"((?:@[\w.-]+\/)?[\w.-]+)/g);
const loaded = new Set(Array.from(imports, ([, name]) => name));

const { name, version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const kept = Object.entries(dependencies).filter(([dependency]) => loaded.has(dependency));
writeFileSync('package.json', JSON.stringify({ name, version, dependencies: Object.fromEntries(kept) }));
