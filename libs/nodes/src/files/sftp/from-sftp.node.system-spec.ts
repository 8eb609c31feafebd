import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readOnce } from '../../../../../test/files/file-trigger';
import { describeGrowingFiles } from '../../../../../test/files/growing-files.shared-spec';
import { type Sftp, startSftp } from '../../../../../test/support';

let sftp: Sftp;

beforeAll(async () => {
  sftp = await startSftp();
});

function newPlace() {
  const { host, port, username, privateKey, hostKey, root } = sftp;
  const directory = mkdtempSync(join(root, 'in'));
  return {
    directory,
    options: { type: 'FromSftp@1', serverConfiguration: 'server', remoteDirectory: directory },
    setup: { configurations: JSON.stringify({ server: { host, port, username, privateKey, hostKey } }) },
  };
}

describeGrowingFiles(newPlace);

it('reports a name that cannot be opened', async () => {
  const { directory, options, setup } = newPlace();
  writeFileSync(Buffer.from(join(directory, 'März.csv'), 'latin1'), 'n\n1\n');
  expect((await readOnce(options, setup)).rejected).toMatchObject([{ code: 'FILE_NAME_NOT_UTF8' }]);
});
