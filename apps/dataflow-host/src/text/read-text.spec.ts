import { join } from 'node:path';
import { tempFolder } from '../../../../test/support';
import { readInput } from './read-text';

it('tells someone who gave JSON in place of a file how to pass it', async () => {
  await expect(readInput('{"a":1}', 64)).rejects.toThrow('pipe it to --input -');
  await expect(readInput('no-such-file.json', 64)).rejects.toThrow('there is no such file');
});

it.each(['', ' \n'])('refuses a file that holds only %j', async (text) => {
  const file = join(tempFolder({ 'order.json': text }), 'order.json');
  await expect(readInput(file, 64)).rejects.toThrow('order.json is empty');
});
