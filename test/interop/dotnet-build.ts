import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, requireProgram, run, tempFolder } from '../support';

export const dotnetEnvironment = () => ({
  ...process.env,
  MASSTRANSIT_USAGE_TELEMETRY: 'false',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
  DOTNET_NOLOGO: '1',
});

/** The path of a .NET program's assembly, which is built once for each state of its sources. */
export async function buildDotnet(program: 'Peer' | 'Controller'): Promise<string> {
  const folder = join(__dirname, program.toLowerCase());
  const names = readdirSync(folder).filter((name) => /\.cs(proj)?$/.test(name));
  const sources = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
  const output = join(
    CACHE,
    program.toLowerCase(),
    createHash('sha256').update(JSON.stringify(sources)).digest('hex').slice(0, 16),
  );
  if (!existsSync(output)) {
    // Built aside and then renamed, so that test runs side by side never see half a build.
    const draft = `${output}-${randomUUID()}`;
    const args = ['build', '-c', 'Release', '-o', draft, '--disable-build-servers'];
    await run(await requireProgram('dotnet'), args, { cwd: tempFolder(sources), env: dotnetEnvironment() });
    if (existsSync(output)) rmSync(draft, { recursive: true });
    else renameSync(draft, output);
  }
  return join(output, `${program}.dll`);
}
