// Checks of docker/ that need more than CI has. docs/contributing.md says how to run them.
import { cleanUp } from '../support';
import { checkManifests } from './api-server';
import { checkCompose } from './compose';
import { checkImage } from './image';

const checks: Record<string, () => Promise<unknown>> = {
  image: checkImage,
  manifests: checkManifests,
  compose: checkCompose,
};

async function main(names: string[]): Promise<void> {
  for (const name of names.length > 0 ? names : Object.keys(checks)) {
    const check = checks[name];
    if (!check)
      throw new Error(`There is no check "${name}". Choose from: ${Object.keys(checks).join(', ')}`);
    await check().finally(cleanUp);
    console.log(`${name}: passed`);
  }
}

void main(process.argv.slice(2));
