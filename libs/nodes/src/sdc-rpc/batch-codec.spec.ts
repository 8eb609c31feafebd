import { fromPlain, parseJson, stringifyJson, TargetPath, toPlain } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { decodeBatch, encodeBatch } from './batch-codec';

const body = (text) => Buffer.concat([Buffer.of(0xa1), Buffer.from(text)]);
const encode = (records, sourceOf: any = () => undefined) =>
  encodeBatch({ records, sourceOf }, 'Sender', 0, records.length);
const onWire = (text) =>
  JSON.parse(
    encode([parseJson(text)])
      .subarray(1)
      .toString(),
  );
const wireRecord = (value, header = {}) =>
  JSON.stringify({ header: { values: {}, errorCode: null, ...header }, value });
const decode = (text, attributesPath?) => toPlain(decodeBatch(body(text), attributesPath).document) as any;
const field = (type, value, path = '') => ({ type, value, sqpath: path, dqpath: path });

describe('a batch on the wire', () => {
  it('is a marker and a line of typed fields for each record', () => {
    const record = {
      header: { stageCreator: 'Sender', sourceId: 'Sender::0', values: {} },
      value: field('LIST_MAP', [
        field('STRING', 'T07', '/turbine'),
        field('LIST', [field('BOOLEAN', true, '/flags[0]'), field('STRING', null, '/flags[1]')], '/flags'),
      ]),
    };
    expect(encode([fromPlain({ turbine: 'T07', flags: [true, null] })])).toEqual(
      body(`${JSON.stringify(record)}\n`),
    );
  });

  it.each([
    ['-9223372036854775808', 'LONG'],
    ['9223372036854775808', 'DECIMAL'],
    ['6.0', 'DOUBLE'],
    ['0.30000000000000004', 'DOUBLE'],
    ['1.5E-07', 'DOUBLE'],
    ['0.10000000000000000001', 'DECIMAL'],
    ['1e999', 'DECIMAL'],
  ])('has %s as %s, in a string', (text, type) => {
    expect(onWire(text).value).toEqual(field(type, text));
  });

  it('quotes names as Data Collector does', () => {
    expect(onWire(JSON.stringify({ [`a/'"\\`]: 1 })).value.value[0]).toMatchObject({
      sqpath: String.raw`/'a/\\'\"\\'`,
      dqpath: String.raw`/"a/\'\\"\\"`,
    });
  });

  it('gives back any records exactly', () => {
    const name = fc.string({ unit: fc.constantFrom(...`a1/'"\\{}[] é`), maxLength: 5 });
    const record = fc.oneof(
      fc.jsonValue({ stringUnit: 'binary' }),
      fc.dictionary(name, fc.dictionary(name, name)),
    );
    const property = fc.property(fc.array(record), (records) => {
      const { document, rejected } = decodeBatch(encode(records.map(fromPlain)));
      expect([stringifyJson(document), rejected]).toEqual([JSON.stringify({ records }), []]);
    });
    fc.assert(property, { seed: 4, numRuns: 300 });
  });

  it('takes records that are wide or full of escapes', () => {
    const records = [fromPlain([...Array(20_000).keys()]), '"\\\n'.repeat(3_000_000)];
    expect(decodeBatch(encode(records))).toMatchObject({ recordCount: 2, rejected: [] });
  });

  it('carries file and line', () => {
    const { document } = decodeBatch(
      encode(['a', 'b'], (index) => ({ file: 'a.csv', version: 'v', line: index + 7 })),
    );
    expect(toPlain(document)).toEqual({
      records: ['a', 'b'],
      origin: { file: 'a.csv', version: 'v', lines: [7, 8] },
    });
  });

  it("puts an error record's details in the header, and gives it back whole", () => {
    const error = {
      id: '1',
      code: 'C',
      message: 'M',
      pipeline: 'P',
      node: 'N@1',
      description: null,
      time: '1970-01-01T00:00:01.000Z',
      line: 3,
    };
    const record = { record: 'row', error };
    expect(onWire(JSON.stringify(record))).toMatchObject({
      header: {
        errorCode: 'C',
        errorMessage: 'M',
        errorDataCollectorId: 'dataflow-host',
        errorPipelineName: 'P',
        errorStage: 'N@1',
        errorTimestamp: 1000,
      },
      value: field('STRING', 'row'),
    });
    expect(toPlain(decodeBatch(encode([fromPlain(record)])).document)).toEqual({ records: [record] });
  });
});

describe("a batch of Data Collector's", () => {
  it.each([
    ['INTEGER', '42', 42],
    ['FLOAT', '1.0E10', 1e10],
    ['DOUBLE', 'NaN', 'NaN'],
    ['SHORT', 7, 7],
    ['DATETIME', 1000, '1970-01-01T00:00:01.000Z'],
    ['BYTE_ARRAY', 'AQI=', 'AQI='],
    ['LONG', null, null],
    ['MAP', { a: field('CHAR', 'x', '/a') }, { a: 'x' }],
  ])('may hold a %s', (type, value, expected) => {
    expect(decode(wireRecord(field(type, value))).records).toEqual([expected]);
  });

  it('may be empty, or have any white space between and within records', () => {
    const record = wireRecord(field('STRING', '}{'));
    expect(decode('').records).toEqual([]);
    expect(
      decode(` ${record}${record}\r\n${JSON.stringify(JSON.parse(record), null, 2)} `).records,
    ).toHaveLength(3);
  });

  it('gives its attributes on request', () => {
    const record = wireRecord(field('MAP', {}), { values: { filename: 'a.csv' } });
    expect(decode(record, new TargetPath('$.meta')).records).toEqual([{ meta: { filename: 'a.csv' } }]);
  });

  it('gives error records of our shape', () => {
    const header = {
      errorCode: 'CONVERTER_00',
      errorMessage: 'M',
      errorStage: 'S_01',
      errorStageLabel: 'L',
      errorPipelineName: 'P',
      errorTimestamp: 1000,
    };
    expect(decode(wireRecord(field('STRING', 'row'), header)).records).toEqual([
      {
        record: 'row',
        error: {
          id: expect.any(String),
          code: 'CONVERTER_00',
          message: 'M',
          pipeline: 'P',
          node: 'S_01',
          description: 'L',
          time: '1970-01-01T00:00:01.000Z',
        },
      },
    ]);
  });

  it('loses only the records that cannot be read, and keeps their text', () => {
    const deep = [...Array(70)].reduce((inner) => field('LIST', [inner]), field('STRING', ''));
    const bad = [
      wireRecord(field('LONG', '12abc', '/n')),
      wireRecord(field('FILE_REF', {})),
      wireRecord(deep),
      '{"a"}',
    ];
    const { document, rejected } = decodeBatch(
      body([...bad, wireRecord(field('STRING', 'good'))].join('\n')),
    );
    expect(toPlain(document)).toEqual({ records: ['good'] });
    expect(rejected.map(({ record }) => record)).toEqual(bad);
    expect(rejected[0].message).toBe("The field '/n' is not a readable value of type 'LONG'");
  });

  it.each([
    [Buffer.alloc(0), /no batch/],
    [Buffer.of(0xa2), /Kryo/],
    [Buffer.of(0xa1, 0xff), /no batch/],
    [body('[]'), /other than records/],
    [body('{"header":{}'), /ends within/],
    [body('{"header":{"'), /ends within/],
  ])('is refused whole if it cannot be split: %j', (bytes, message) => {
    expect(() => decodeBatch(bytes)).toThrow(message);
  });
});
