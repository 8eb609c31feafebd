import { newVhost, startHost, tempFolder, waitFor } from '../support';

const ID = '1'.padStart(24, '0');
const DATAFLOW = `
rtId: ${ID}
pipelines:
  - name: Report
    rtId: ${ID}
    definition:
      triggers: [{ type: FromSchedule@1, cron: '* * * * * *', timeZone: Europe/Vienna }]
      transformations: [{ type: FormatString@1, format: 'due {$.scheduledTime}' }, { type: Logger@1, messagePath: $ }]
`;

it('a schedule runs each time once through a rolling restart, and skips none after a kill', async () => {
  const [folder, env] = [tempFolder({ 'd.yaml': DATAFLOW }), { DATAFLOW_BROKER_URL: await newVhost() }];
  const timesOf = (host) =>
    host.logLines('due 2').map((line) => Date.parse(/due ([\d:TZ-]+)/.exec(JSON.stringify(line))[1]) / 1000);
  const first = await startHost(['run', folder], env);
  await waitFor(() => timesOf(first).length > 0);
  const second = await startHost(['run', folder], env);
  await first.stop();
  await waitFor(() => timesOf(second).length > 0);
  const third = await startHost(['run', folder], env);
  await second.kill();
  await waitFor(() => timesOf(third).length > 1);

  const unbroken = (times) => times.map((_, index) => times[0] + index);
  const graceful = [first, second].flatMap(timesOf);
  expect(graceful).toEqual(unbroken(graceful));
  const all = [...new Set([...graceful, ...timesOf(third)])];
  expect(all).toEqual(unbroken(all));
});
