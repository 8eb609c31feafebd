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
  describe.each([
    ['2026-07-01T12:00:00', '', '2026-07-01T10:00:00Z'],
    ['2026-10-25T02:30:00', 'onAmbiguous: Earlier', '2026-10-25T00:30:00Z'],
    ['2026-10-25T02:30:00', 'onAmbiguous: Later', '2026-10-25T01:30:00Z'],
    ['2026-10-25T02:30:00+01:00', '', '2026-10-25T01:30:00Z'],
    ['2026-10-25T02:30:00+02:00', 'onAmbiguous: Later', '2026-10-25T00:30:00Z'],
    ['2026-07-01T12:00:00-05:00', '', '2026-07-01T17:00:00Z'],
    ['2026-03-29T02:30:00Z', '', '2026-03-29T02:30:00Z'],
  ])('from %s in Vienna %s', (time, option, instant) =>
    gives(
      `gives ${instant}`,
      `operation: ConvertFromTimeZone, ${VIENNA}, ${option}`,
      `"${time}"`,
      `"${instant}"`,
    ),
  );
  fails(
    'on a repeated hour',
    `operation: ConvertFromTimeZone, ${VIENNA}`,
    '"2026-10-25T02:30:00"',
    'occurs twice in Europe/Vienna, whose clocks go back. Set onAmbiguous',
  );

  describe.each([
    ['2026-05-04T06:29:59.9Z', '00:15:00', '~', '2026-05-04T06:15:00Z'],
    ['1969-12-31T23:59:59.75', '00:00:00.5', '~', '1969-12-31T23:59:59.5'],
    ['2026-05-04T06:10:00Z', '01:00:00', 'Asia/Kathmandu', '2026-05-04T05:15:00Z'],
    ['2026-10-25T02:40:00+02:00', '00:15:00', 'Europe/Vienna', '2026-10-25T00:30:00Z'],
    ['2026-10-25T02:40:00+01:00', '00:15:00', 'Europe/Vienna', '2026-10-25T01:30:00Z'],
    ['2026-10-25T02:40:00+01:00', '01:00:00', 'Europe/Vienna', '2026-10-25T01:00:00Z'],
    ['2026-10-25T03:40:00+01:00', '02:00:00', 'Europe/Vienna', '2026-10-25T00:00:00Z'],
    ['2026-10-25T23:59:00+01:00', '1.00:00:00', 'Europe/Vienna', '2026-10-24T22:00:00Z'],
    ['2026-03-29T03:40:00+02:00', '02:00:00', 'Europe/Vienna', '2026-03-29T01:00:00Z'],
    // Havana skips one midnight, and has another twice.
    ['2024-03-10T12:00:00-04:00', '1.00:00:00', 'America/Havana', '2024-03-10T05:00:00Z'],
    ['2024-11-03T12:00:00-05:00', '1.00:00:00', 'America/Havana', '2024-11-03T04:00:00Z'],
  ])('Floor of %s by %s in %s', (time, interval, zone, start) =>
    gives(
      `is ${start}`,
      `operation: Floor, value: '${interval}', timeZone: ${zone}`,
      `"${time}"`,
      `"${start}"`,
    ),
  );
  fails(
    'to floor a time without a zone in a zone',
    "operation: Floor, value: '01:00:00', timeZone: Europe/Vienna",
    '"2026-05-04T06:10:00"',
    'Expected a date with Z or an offset',
  );
  refuses('with an interval of 15 days', 'operation: Floor, value: 15', 'divides a day, such as 00:15:00');
  refuses('with timeZone for another operation', 'operation: StartOfDay, timeZone: UTC', 'Only Floor');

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

  it('takes the Z of a combined date and time for no zone', async () => {
    const nodes = `transformations:
      - { type: DateTime@1, operation: CombineDateTime, path: $.day, valuePath: $.time, targetPath: $.local }
      - { type: DateTime@1, operation: ConvertFromTimeZone, path: local, ${VIENNA} }`;
    expect(await runPipeline(nodes, '{"day":"2026-07-01","time":"2000-01-01T12:00"}')).toBe(
      '"2026-07-01T10:00:00Z"',
    );
  });

  it('gives the current time', async () => {
    const before = Date.now();
    const now = JSON.parse(await runPipeline(yaml('operation: Now')));
    expect(now).toMatch(/Z$/);
    expect(Date.parse(now)).toBeGreaterThanOrEqual(before);
    expect(Date.parse(now)).toBeLessThanOrEqual(Date.now());
  });
});
