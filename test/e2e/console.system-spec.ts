import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Host, newVhost, PROJECT_ROOT, runCli, startHost, tempFolder } from '../support';
import { startBrowser } from './console-page';

const TOKEN = 'a-token-for-the-console-test';
const MARKUP = '<script>window.hacked=1</script><img src=x onerror=window.hacked=1>';

const ALARMS = `
tenantId: windpark
rtId: 67e132d6477e78e980bbb700
name: Alarms
pipelines:
  - { name: Grade, rtId: 67e132d6477e78e980bbb701, definition: grade.yaml }
  - { name: Pager, rtId: 67e132d6477e78e980bbb702 }
`;
const grade = (valueType: string) => `
triggers:
  - type: FromPipelineDataEvent@1
transformations:
  - { type: ConvertDataType@1, valueType: ${valueType}, path: $.level, targetPath: $.grade }
  - { type: ToPipelineDataEvent@1, targetPipelineRtId: 67e132d6477e78e980bbb702 }
`;

// One visit to the console: each test goes on from where the last one ended.
describe('the console', () => {
  let ui, page, host, folder, env;
  const sendAlarm = async (level) => {
    const args = ['call', join(folder, 'alarms.yaml'), 'Grade', '--no-wait', '--input', '-'];
    expect(await runCli(args, { env, input: JSON.stringify({ level }) })).toMatchObject({ code: 0 });
  };

  beforeAll(async () => {
    folder = tempFolder({ 'alarms.yaml': ALARMS, 'grade.yaml': grade('Double') });
    cpSync(join(PROJECT_ROOT, 'examples/turbines'), join(folder, 'turbines'), { recursive: true });
    env = { DATAFLOW_BROKER_URL: await newVhost(), DATAFLOW_TOKEN: TOKEN };
    [ui, host] = await Promise.all([
      startBrowser(),
      startHost(['run', join(folder, 'turbines'), join(folder, 'alarms.yaml')], env),
    ]);
    page = ui.page;
    await page.goto(host.url);
  });

  it('asks for the token, and says when it is wrong', async () => {
    const enter = async (token) => {
      await page.getByLabel('Token').fill(token);
      await page.keyboard.press('Enter');
    };
    await enter('wrong');
    await ui.expectText(page.getByRole('alert'), 'refused that token');
    await enter('wrong again');
    await ui.expectText(page.getByRole('alert'), 'one word');
    await enter('still-wrong');
    await ui.expectText(page.getByRole('alert'), 'attempt 2');
    await enter('x'.repeat(100_000));
    await ui.expectText(page.getByRole('alert'), 'too long');
    await page.reload();
    await enter(TOKEN);
    await ui.expectText(page.getByRole('banner'), /Turbines[^]*RabbitMQ connected/);
  });

  it("shows the turbine example's counts and edges", async () => {
    await ui.expectFigures(ui.card('IngestionFlow'), '432 / 431 / 1');
    await ui.expectFigures(ui.card('ValidationFlow'), '431 / 429 / 2');
    await ui.expectFigures(ui.card('ErrorFlow'), '3 / 3 / 0');
    expect((await ui.region('Pipelines').locator('svg text').allTextContents()).sort()).toEqual([
      'error',
      'error',
      'event',
    ]);
  });

  it('shows what has passed and what waits, and counts for each node', async () => {
    await ui.openTab('ValidationFlow', 'Nodes');
    await ui.expectFigures(ui.region('Records'), '431 / 429 / 2 / 0');
    await ui.expectFigures(ui.region('Waiting'), '0 / 0 / 0 / 0');
    await ui.expectText(page.getByRole('row', { name: 'TurbineTimeseries' }), /429\s+429\s+0/);
  });

  it('opens an error record by keyboard', async () => {
    await ui.region('Summary').getByRole('link', { name: 'IngestionFlow 1 error record' }).press('Enter');
    const list = ui.region('IngestionFlow').getByRole('list', { name: 'Error records' });
    await list.getByRole('button').press('Enter');
    await ui.expectText(list, /turbines-432\.csv, line \d+[^]*Sent to the error pipeline/);
  });

  it('shows the document after each node of a trial, which counts nothing', async () => {
    await ui.openTab('ValidationFlow', 'Trial run');
    const result = ui.region('Trial result');
    await page.getByLabel('Input as JSON').fill('{"records": [');
    await ui.button('Run trial').click();
    await ui.expectText(result.getByRole('alert'), /JSON/);

    const good = '{"TurbineId":"T1","UTCTime":"now","WindSpeed":1.0,"RotorSpeed":2,"ActivePower":3}';
    await page.getByLabel('Input as JSON').fill(`{"records":[${good},{"WindSpeed":5}]}`);
    await page.keyboard.press('Control+Enter');
    await ui.expectText(result, /1 rejected record[^]*Check negative values[^]*"WindSpeed": 1\.0/);
    expect(readFileSync(join(folder, 'turbines/out/TurbineTimeseries.jsonl'), 'utf8')).not.toContain('"now"');
  });

  it('marks a pipeline that runs elsewhere', async () => {
    await page.getByRole('link', { name: 'Alarms' }).click();
    await ui.expectText(ui.card('Pager'), 'Runs elsewhere');
    await ui.openTab('Grade', 'Set aside');
    await ui.expectText(ui.region('Grade'), 'Nothing is set aside');
  });

  it('holds events back while a pipeline is paused', async () => {
    await ui.button('Pause').click();
    await ui.expectText(ui.card('Grade'), 'Paused');
    await sendAlarm(MARKUP);
    await ui.expectText(ui.region('Summary'), /Paused at Grade[^]*1 event waiting/);
    await ui.expectText(page.getByRole('link', { name: /^Alarms/ }), 'Paused');
    await ui.button('Resume').click();
    await ui.expectText(ui.card('Grade'), /Running\s+1 set aside/);
  });

  it('shows markup in a payload as text', async () => {
    const list = page.getByRole('list', { name: 'Set-aside messages' });
    await list.getByRole('button', { expanded: false }).click();
    await ui.expectText(list.locator('pre'), MARKUP);
    expect(await page.locator('body script, body img').count()).toBe(0);
  });

  it('replays one set-aside message, and then all, once their pipeline is mended', async () => {
    await Promise.all([sendAlarm('high'), sendAlarm('low')]);
    await ui.expectText(ui.card('Grade'), '3 set aside');
    writeFileSync(join(folder, 'grade.yaml'), grade('String'));
    host.process.kill('SIGHUP');
    await host.waitForLog(/reloaded/i);
    await ui.button('Replay').first().click();
    await ui.expectText(page.getByRole('status'), 'Replayed 1 message');
    await ui.expectText(ui.card('Grade'), '2 set aside');
    page.once('dialog', (dialog) => dialog.accept());
    await ui.button('Replay all').click();
    await ui.expectText(ui.region('Grade'), /Nothing is set aside[^]*Replayed 2 messages/);
    await ui.expectText(ui.region('Summary'), /Stuck at Pager[^]*3 events waiting with no consumer/);
  });

  it('says when the host is gone, and goes on when it is back', async () => {
    await host.stop();
    await ui.expectText(page.getByRole('alert').first(), 'The host does not answer');
    await ui.expectText(page.getByRole('banner'), 'Disconnected');
    expect(await page.getByRole('main').innerText()).not.toMatch(/Running|per second|\d\/s/);
    new Host(host.port, ['run', join(folder, 'alarms.yaml')], env);
    await ui.expectText(page.getByRole('banner'), 'RabbitMQ connected');
  });

  it('has asked nobody but the host, and broken none of its rules', () => {
    expect([...ui.origins]).toEqual([host.url]);
    expect(ui.faults).toEqual([]);
  });
});
