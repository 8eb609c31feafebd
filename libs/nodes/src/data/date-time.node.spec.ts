import { nodeTests } from '../../../../test/conformance/node-tests';
import { runPipeline } from '../../../../test/engine/run-pipeline';

const VIENNA = 'value: Europe/Vienna';

describe('DateTime@1', () => {
  const { fails, gives, refuses, yaml } = nodeTests('DateTime@1');

  gives(
    'finds the start of the month',
    'operation: StartOfMonth',
    '"2024-02-29T22:05:09.1Z"',
    '"2024-02-01T00:00:00Z"',
  );
  gives(
    'reads Unix time before 1970',
    'operation: FromUnixTimeMilliseconds',
    '-1',
    '"1969-12-31T23:59:59.999Z"',
  );
  gives(
    'gives the local time of an instant',
    `operation: ConvertToTimeZone, ${VIENNA}`,
    '"2026-07-01T10:00:00.0000001Z"',
    '"2026-07-01T12:00:00.0000001"',
  );
  gives(
    'reads the zone from the document',
    'operation: ConvertToTimeZone, path: $.t, valuePath: $.z',
    '{"t":"2026-01-01","z":"America/St_Johns"}',
    '"2025-12-31T20:30:00"',
  );
  gives(
    'ignores the suffix of a local time',
    `operation: ConvertFromTimeZone, ${VIENNA}`,
    '"2026-07-01T12:00:00-05:00"',
    '"2026-07-01T10:00:00Z"',
  );
  gives(
    'takes the earlier instant of a repeated hour',
    `operation: ConvertFromTimeZone, ${VIENNA}`,
    '"2026-10-25T02:30:00"',
    '"2026-10-25T00:30:00Z"',
  );
  gives(
    'lets valuePath win for an amount',
    'operation: AddMinutes, path: $.t, value: 1, valuePath: $.n',
    '{"t":"2026-01-01","n":"-0.5"}',
    '"2025-12-31T23:59:30"',
  );
  fails(
    'on a skipped hour',
    `operation: ConvertFromTimeZone, ${VIENNA}`,
    '"2026-03-29T02:30:00"',
    'does not exist in Europe/Vienna',
  );
  fails(
    'past the year 9999',
    'operation: AddDays, value: 1',
    '"9999-12-31"',
    'AddDays on the text "9999-12-31" at \'$\' gives no date',
  );
  refuses(
    'with an unknown zone',
    'operation: ConvertToTimeZone, value: Europe/Linz',
    'the text "Europe/Linz"',
  );
  refuses('without an amount', 'operation: AddDays', 'AddDays needs a value or a valuePath');

  it('gives the current time', async () => {
    const before = Date.now();
    const now = JSON.parse(await runPipeline(yaml('operation: Now')));
    expect(now).toMatch(/Z$/);
    expect(Date.parse(now)).toBeGreaterThanOrEqual(before);
    expect(Date.parse(now)).toBeLessThanOrEqual(Date.now());
  });
});
