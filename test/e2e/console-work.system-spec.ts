import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { eventually, type Host, startHost, tempFolder } from '../support';
import { startBrowser } from './console-page';
import { call, idOf, onEvent, send, toInt, when, writeDataflow } from './dataflow-files';
import { ask, onHttp, post, startRecorder } from './http-support';

const DESKTOP = { width: 1280, height: 900 };
const PHONE = { width: 375, height: 667 };
const eachRecord = (...transformations: object[]) => ({ type: 'ProcessRecords@1', transformations });
const longName = (index: number) => `NorthSeaWindparkTurbineTelemetryValidation${index}`;

let ui: Awaited<ReturnType<typeof startBrowser>>;
let page: (typeof ui)['page'];
let host: Host;
let file: string;

const open = (route: string) => page.goto(`${host.url}/#${route}`);
const setAside = async (pipeline: string) =>
  (await ask(host, `/api/pipelines/${pipeline}/set-aside?limit=1000`)).json;
const entry = (name: string | RegExp) => page.getByRole('listitem').getByRole('button', { name });

function manyPipelines(amount: number): string {
  const rtId = (index: number) => index.toString().padStart(24, 'b');
  const pipelines = Array.from({ length: amount }, (_, index) => {
    const next = { type: 'ToPipelineDataEvent@1', targetPipelineRtId: rtId(index + 1) };
    const transformations = [
      { ...toInt('$.n'), description: 'W'.repeat(300) },
      ...(index + 1 < amount ? [next] : []),
    ];
    return { name: longName(index), rtId: rtId(index), definition: { triggers: [onEvent], transformations } };
  });
  return join(
    tempFolder({
      'many.yaml': stringify({ tenantId: 'test', rtId: 'e'.repeat(24), name: 'Many', pipelines }),
    }),
    'many.yaml',
  );
}

beforeAll(async () => {
  const silentServer = await startRecorder();
  silentServer.gate = new Promise(() => {});
  file = writeDataflow({
    A: [onHttp('/events'), send('B', { path: '$.body' })],
    B: [onEvent, toInt('$.n')],
    C: [onEvent, call('B'), { type: 'ToWebhook@1', uri: silentServer.url }],
    H: [onHttp('/hangs'), send('W')],
    R: [onHttp('/records'), send('S', { path: '$.body' })],
    S: [
      onEvent,
      eachRecord({ ...toInt('$.n'), description: 'To number' }),
      { type: 'Validate@1', required: ['id'], onRecordError: 'Discard' },
      when('$.last', 'x', toInt('$.last')),
    ],
    W: [onEvent, { type: 'ToWebhook@1', uri: silentServer.url, timeoutSeconds: 600 }],
  });
  [ui, host] = await Promise.all([
    startBrowser(),
    startHost(['run', file, manyPipelines(2), '--shutdown-timeout', '0']),
  ]);
  page = ui.page;
  // The last tests look at these, when they have hung for long enough.
  for (let count = 0; count < 3; count++) post(host, '/test/hangs').catch(() => {});
});

describe('a link', () => {
  it.each(['b', idOf('B'), `test.${idOf('B')}`])('finds the pipeline %s', async (written) => {
    await open(`pipeline=${written}`);
    await ui.region('B').waitFor();
    await open('pipeline=Gone');
    await ui.expectText(page.getByRole('alert'), /not found[^]*Gone/);
    expect(await ui.button('Pause').count()).toBe(0);
  });
});

describe('a pause', () => {
  it('warns first if callers wait for the pipeline', async () => {
    await open('pipeline=B');
    const [question] = await Promise.all([ui.answer(false), ui.button('Pause').click()]);
    expect(question).toContain('B answers calls');
    expect((await ask(host, '/api/pipelines/B')).json.total.state).toBe('running');
  });

  it('is not undone by the second click of a double click', async () => {
    await open('pipeline=S');
    await ui.region('S').getByRole('button', { name: 'Pause' }).click();
    await ui.button('Resume').click({ trial: true });
    await ui.button('Resume').dispatchEvent('click', { detail: 2 });
    await ui.expectText(ui.card('S'), 'Paused');
    expect(host.logLines(/resumed/i)).toEqual([]);
    await ui.button('Resume').click();
    await ui.expectText(ui.card('S'), 'Running');
  });
});

describe('set-aside messages', () => {
  const LONG = 'x'.repeat(20_000);
  const list = () => page.getByRole('list', { name: 'Set-aside messages' });
  const filterBy = async (text: string) => {
    await page.getByLabel('Cause or content holds').fill(text);
    await page.keyboard.press('Enter');
  };

  beforeAll(async () => {
    for (let index = 0; index < 30; index++)
      await post(host, '/test/events', { n: `bad-${index}`, long: index === 7 ? LONG : '' });
    await open('pipeline=B&tab=set-aside');
  });

  it('come in pages', async () => {
    await ui.expectText(ui.region('B'), '1 to 25 of 30');
    await ui.button('Newer').click();
    await ui.expectText(ui.region('B'), /26 to 30 of 30[^]*bad-29/);
    await ui.button('Older').click();
  });

  it('are replayed once by a double click, and the page stays where it is', async () => {
    const button = ui.button('Replay').nth(20);
    await button.scrollIntoViewIfNeeded();
    const before = await page.evaluate('scrollY');
    await button.dblclick({ delay: 100 });
    await ui.expectInView(page.getByText('Replayed 1 message'));
    expect([await page.evaluate('scrollY'), host.logLines(/Replayed \d/).length]).toEqual([before, 1]);
  });

  it('are filtered, and downloaded whole', async () => {
    await filterBy('BAD-7');
    await ui.expectText(ui.region('B'), '1 to 1 of 1');
    await entry(/bad-7/).click();
    const [download] = await Promise.all([page.waitForEvent('download'), ui.button('Download').click()]);
    expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toEqual({ n: 'bad-7', long: LONG });
  });

  it('are mended and replayed in one step, and kept if the mended text is no JSON', async () => {
    await ui.button('Mend').click();
    const editor = page.getByLabel('Mended content as JSON');
    expect(await editor.inputValue()).toContain(LONG);
    await editor.fill('{"n": 7');
    await ui.button('Replay mended').click();
    await ui.expectText(page.getByRole('alert'), 'column');
    await editor.fill('{"n": "7"}');
    await ui.button('Replay mended').click();
    await ui.expectText(ui.region('B'), /No set-aside message matches[^]*Replayed 1 message/);
    await eventually(async () =>
      expect((await ask(host, '/api/pipelines/B')).json.total.runs.succeeded).toBe(1),
    );
  });

  it('are purged by filter', async () => {
    await filterBy('bad-1');
    await ui.expectText(ui.region('B'), '1 to 11 of 11');
    await Promise.all([ui.answer(true), ui.button('Purge all matches').click()]);
    await ui.expectText(page.getByRole('status'), 'Purged 11 messages');
    expect(await setAside('B')).toHaveLength(18);
  });

  it('are not said to be replayed when someone else was quicker', async () => {
    await filterBy('bad-9');
    await list().waitFor();
    await page.route(
      '**/set-aside/replay',
      (route) => post(host, '/api/pipelines/B/set-aside/purge', { all: true }).then(() => route.continue()),
      { times: 1 },
    );
    await ui.button('Replay').click();
    await ui.expectText(page.locator('.notice.warning'), 'Nothing was replayed');
  });
});

describe('a trial', () => {
  const result = () => ui.region('Trial result');
  const input = () => page.getByLabel('Input as JSON');
  async function tryOn(pipeline: string, document: object) {
    await open(`pipeline=${pipeline}&tab=trial`);
    await ui.region(pipeline).getByLabel('Input as JSON').fill(JSON.stringify(document));
    await ui.button('Run trial').click();
  }

  it('marks a call and a POST as not made, and is not green', async () => {
    await tryOn('C', { n: 'would fail in B' });
    await ui.expectText(
      result().locator('.notice.warning'),
      /A real run may fail[^]*Not made: 1 ToPipelineDataEvent@1[^]*Not made: 2 ToWebhook@1/,
    );
  });

  it('counts all that is rejected and discarded, names the nodes, and opens the step that failed', async () => {
    await tryOn('S', { records: [{ n: '1', drop: 1 }, ...Array(150).fill({ n: 'x' })], last: 'x' });
    await ui.expectText(
      result(),
      /150 rejected records[^]*1 record discarded by 2 Validate@1[^]*1\.1 ConvertDataType@1: To number ·[^]*50 more rejected records not shown/,
    );
    await ui.expectText(result().getByRole('button', { expanded: true }), /After\s+3\.1 ConvertDataType@1/);
  });

  it('marks the changes of a first inner node', async () => {
    await entry(/^After 1\.1 /)
      .first()
      .click();
    expect(await result().locator('mark').allTextContents()).toEqual(['  "n": 1,\n']);
  });

  it('still has its input after Back', async () => {
    await ui.card('B').click();
    await ui.region('B').waitFor();
    await page.goBack();
    await ui.region('S').waitFor();
    expect(await input().inputValue()).toContain('"drop"');
  });

  it('takes error records without their wrappers, and their list says how many it leaves out', async () => {
    await post(host, '/test/records', { records: Array(120).fill({ n: 'x' }) });
    await open('pipeline=S&tab=errors');
    await ui.expectText(ui.region('S'), 'The latest 100 of 120 error records');
    await open('pipeline=S&tab=set-aside');
    await entry(/120 error records/).click();
    await ui.button('Use as input for a trial run').click();
    expect(JSON.parse(await input().inputValue())).toEqual({ records: Array(120).fill({ n: 'x' }) });
  });
});

describe('among 500 pipelines', () => {
  let crowded: Host;
  beforeAll(async () => void (crowded = await startHost(['run', manyPipelines(500)])));
  afterAll(() => open('').then(() => crowded.stop()));

  it('one is found by a part of its name, and comes into view with its columns', async () => {
    await page.goto(crowded.url);
    await ui.expectText(ui.region('Pipelines'), 'The first 50 of 500 pipelines');
    await page.getByLabel('Find a pipeline').fill('validation417');
    await page.getByRole('link', { name: longName(417) }).click();
    await ui.expectInView(page.getByRole('heading', { name: longName(417) }));
    const { x, width } = (await page.getByRole('columnheader', { name: 'Mean time' }).boundingBox())!;
    expect(x + width).toBeLessThan(DESKTOP.width);
  });

  it('the graph shows its surroundings, with whole names, and the zoom buttons stay in place', async () => {
    await ui.button('Graph').click();
    await ui.expectText(ui.region('Pipelines'), '60 of 500 pipelines');
    const name = ui.card(longName(417)).getByRole('heading');
    expect(await name.evaluate((heading) => heading.scrollWidth <= heading.clientWidth)).toBe(true);
    const before = await ui.button('Zoom out').boundingBox();
    await ui.button('Zoom out').click({ clickCount: 3 });
    expect(await ui.button('Zoom out').boundingBox()).toEqual(before);
    await ui.button('Reset').click();
  });
});

describe('on a phone', () => {
  beforeAll(() => page.setViewportSize(PHONE));
  afterAll(() => page.setViewportSize(DESKTOP));

  it('a card and a finding bring their detail into view', async () => {
    await open('pipeline=A');
    await ui.card('A').click();
    await ui.expectInView(ui.region('A').getByRole('heading', { name: 'A', exact: true }));
    await ui.region('Summary').getByRole('link', { name: 'S 1 message set aside' }).click();
    await ui.expectInView(ui.region('S').getByRole('heading', { name: 'S', exact: true }));
    await ui.expectInView(entry(/120 error records/));
  });

  it('every target has 44 px, and nothing is wider than the screen', async () => {
    await entry(/120 error records/).click();
    const tooSmall = await page
      .locator('a, button, input, select, summary')
      .evaluateAll((targets) =>
        targets
          .filter(
            (target) => target.checkVisibility() && Math.min(target.offsetWidth, target.offsetHeight) < 44,
          )
          .map((target) => target.outerHTML),
      );
    expect([tooSmall, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([
      [],
      PHONE.width,
    ]);
  });
});

describe('the summary', () => {
  it('says where runs hang and how many, from whichever DataFlow is shown', async () => {
    await open(`pipeline=${longName(0)}`);
    await ui.expectText(ui.region('Summary'), /Stuck at W[^]*W .*3 runs in hand/);
  });

  it('says that a reload was refused', async () => {
    const mended = readFileSync(file);
    appendFileSync(file, 'nonsense: true\n');
    host.process.kill('SIGHUP');
    await ui.expectText(ui.region('Summary'), 'nonsense');
    writeFileSync(file, mended);
  });

  it("takes a proxy's page for no answer of the host", async () => {
    await page.route('**/api/**', (route) =>
      route.fulfill({ contentType: 'text/html', body: '<h1>Log in</h1>' }),
    );
    await ui.expectText(page.getByRole('alert').first(), 'A proxy or another server answered');
    expect(ui.faults).toEqual([]);
  });
});
