import { runRecords } from '../../../../test/engine/run-records';

const validate = (options, records) => runRecords(`[{ type: Validate@1, ${options} }]`, { records });
const messages = async (options, records) =>
  (await validate(options, records)).rejected.map((r) => r.message);

describe('Validate@1', () => {
  it('reports missing, null and blank fields together, and takes 0 and false for values', async () => {
    const { output, rejected } = await validate('required: [a, b, c]', [
      { b: null, c: ' \t' },
      { a: 0, b: false, c: [] },
    ]);
    expect(output.records).toHaveLength(1);
    expect(rejected).toMatchObject([
      {
        code: 'REQUIRED_FIELD_MISSING',
        message: 'a is required, but is missing; b is required, but is null; c is required, but is blank',
      },
    ]);
  });

  it('finds equal items whatever the order of their keys, also among very many', async () => {
    const rule = 'rules: { v: { uniqueItems: true } }';
    const many = Array.from({ length: 50_000 }, (_, id) => ({ id, on: true }));
    expect(await messages(rule, [{ v: many }, { v: [1, '1', [1], null, { 0: 1 }] }])).toEqual([]);
    expect(await messages(rule, [{ v: [...many, { on: true, id: 7 }] }])).toEqual([
      expect.stringContaining('v must NOT have duplicate items (items ## 7 and 50000 are identical)'),
    ]);
  });

  it('takes a name as it stands, and a path if it begins with $', async () => {
    const record = { 'Wind Speed (m/s)': 1, 'a.b': 1, site: { id: 1 }, $price: 1 };
    expect(await messages('required: [Wind Speed (m/s), a.b, $.site.id, $price]', [record])).toEqual([]);
  });

  it.each([
    ['{ minimum: 0 }', -9.3, 'v must be >= 0, but is the number -9.3'],
    ['{ minimum: 0 }', '-5', 'v must be of type number or null, but is the text "-5"'],
    ['{ pattern: ^WT }', 7, 'v must be of type string or null, but is the number 7'],
    ['{ type: number }', null, 'v must be of type number, but is null'],
    ['{ enum: [a, b] }', 'c', 'v must be one of ["a","b"], but is the text "c"'],
    ['{ format: date }', '2026-02-30', 'v must match format "date", but is the text "2026-02-30"'],
    ['{ items: { type: integer } }', [1, 1.5], 'v/1 must be of type integer, but is the number 1.5'],
    ['{ additionalProperties: false }', { x: 1 }, "v must not have 'x'"],
    ['{ required: [constructor] }', {}, "v must have required property 'constructor'"],
  ])('with the rule %s refuses %j', async (rule, v, message) => {
    expect((await validate(`rules: { v: ${rule} }`, [{ v }])).rejected).toMatchObject([
      { code: 'RULE_VIOLATED', message },
    ]);
  });

  it.each([
    ['{ minimum: 0 }', undefined],
    ['{ minimum: 0 }', null],
    ['{ multipleOf: 0.01 }', 19.99],
    ['{ type: [number, null] }', null],
    ['{ $schema: "https://json-schema.org/draft/2020-12/schema", type: string }', 'a'],
  ])('with the rule %s passes %j', async (rule, v) => {
    expect(await messages(`rules: { v: ${rule} }`, [{ v }])).toEqual([]);
  });

  it('reads patterns as JSON Schema does', async () => {
    const records = ['WT-01$a', 'WT-01$a\n', 'WT-٠١$a', 'WT-01$é', 'WT-01\\a'].map((v) => ({ v }));
    const { output } = await validate(String.raw`rules: { v: { pattern: '^WT\W\d+[$][\w.]$' } }`, records);
    expect(output.records).toEqual([records[0]]);
  });

  it('fails a record that would make a pattern hang, and goes on', async () => {
    const records = [{ v: `${'a'.repeat(60)}!` }, { v: 'aa' }];
    expect(await messages("rules: { v: { pattern: '^(a+)+$' } }", records)).toEqual([
      expect.stringContaining('reached the limit'),
    ]);
  });

  it('checks the whole record with a rule for $', async () => {
    expect(await messages('rules: { $: { dependentRequired: { a: [b] } } }', [{ a: 1 }, {}])).toHaveLength(1);
  });

  it('fails the run for a lone object, so that a caller is told', async () => {
    await expect(runRecords('[{ type: Validate@1, path: $, required: [id] }]', {})).rejects.toThrow(
      'id is required',
    );
  });

  it.each([
    ['rules: { v: { minimun: 0 } }', /1:\d+.*The rule for 'v'.*unknown keyword: "minimun"/],
    ['rules: { v: { minimum: low } }', /minimum value must be/],
    ['rules: { v: { type: numbr } }', /numbr/],
    ['rules: { v: { format: dat } }', /unknown format "dat"/],
    ['rules: { v: { pattern: "(" } }', /as a regular expression/],
    ['rules: { v: number }', /expected a JSON Schema/],
    ['required: ["$.a[*]"]', /must name one field/],
    ['description: nothing', /set 'required', 'rules' or both/],
  ])('refuses %s at load', async (options, message) => {
    await expect(validate(options, [])).rejects.toThrow(message);
  });
});
