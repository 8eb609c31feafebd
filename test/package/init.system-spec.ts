import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { runCli, tempFolder } from '../support';

describe('init', () => {
  it('writes files that load and fit the schema that they name, whatever the folder is called', async () => {
    const folder = join(tempFolder(), 'new', "it's: #1 ${X}");
    expect((await runCli(['init', folder])).code).toBe(0);
    expect((await runCli(['validate', folder])).stdout).toBe(
      'Checked 4 files: 0 errors, 0 warnings, 0 notes\n',
    );

    const read = (name: string) => readFileSync(join(folder, name), 'utf8');
    const fits = new Ajv({ strict: false }).compile(JSON.parse(read('dataflow-host.schema.json')));
    for (const text of readdirSync(folder)
      .filter((name) => name.endsWith('.yaml'))
      .map(read)) {
      expect(text).toMatch(/^# yaml-language-server: \$schema=.\/dataflow-host.schema.json\n/);
      expect(fits(parse(text))).toBe(true);
    }
  });

  it('writes nothing if a file is in the way', async () => {
    const cwd = tempFolder({ 'convert.yaml': 'mine' });
    expect(await runCli(['init'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('would overwrite convert.yaml'),
    });
    expect(readdirSync(cwd)).toEqual(['convert.yaml']);
    expect(readFileSync(join(cwd, 'convert.yaml'), 'utf8')).toBe('mine');
  });
});
