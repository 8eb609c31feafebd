import 'reflect-metadata';
import { DataError, toPlain } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { oneByOne } from '../text/file-record';
import { LineDecoder } from '../text/text-blocks';
import { formOf } from './cell-forms';
import { CsvReader, type CsvSettings } from './csv-reader';
import { quickFormOf } from './quick-form';

async function read(content: string | Buffer, settings: Partial<CsvSettings> = {}, chunkSize = 65_536) {
  const bytes = Buffer.from(content);
  let passes = 0;
  async function* open() {
    passes++;
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  const all = [];
  const { encoding = 'utf-8' } = settings;
  const blocks = () => new LineDecoder(encoding).blocks(open(), true);
  const reader = new CsvReader({ encoding, skipRows: 0, ...settings });
  for await (const block of blocks()) all.push(oneByOne(await reader.read(block, blocks)));
  const good = all.flat().filter(({ fault }) => !fault);
  return {
    records: good.map(({ value }) => toPlain(value) as any),
    lines: good.map(({ line }) => line),
    faults: all.flat().flatMap(({ line, value, fault }) => (fault ? [{ line, value, ...fault }] : [])),
    passes,
  };
}

const column = async (cells: string[], settings?: Partial<CsvSettings>, delimiter = ';') => {
  const text = ['id;v', ...cells.map((cell) => `T;${cell}`)].join('\n').replaceAll(';', delimiter);
  return (await read(text, settings)).records.map(({ v }) => v);
};

const CLEAN = 'Id,Time,Power\nT1,2026-03-14T00:10:00,7.35\nT2,2026-03-04T13:00:00,1007.5\n';
const COLUMNS = ['Id', 'Time', 'Power'];
const RECORDS = [
  { Id: 'T1', Time: '2026-03-14T00:10:00', Power: '7.35' },
  { Id: 'T2', Time: '2026-03-04T13:00:00', Power: '1007.5' },
];
const withDelimiter = (delimiter: string) => CLEAN.replaceAll(',', delimiter);

describe.each([[undefined], [COLUMNS]])('a file as people save it, with columns %j', (columns) => {
  it.each(
    Object.entries({
      clean: CLEAN,
      semicolons: withDelimiter(';'),
      tabs: withDelimiter('\t'),
      bars: withDelimiter('|'),
      'a BOM': `\uFEFF${CLEAN}`,
      CRLF: CLEAN.replaceAll('\n', '\r\n'),
      CR: CLEAN.replaceAll('\n', '\r'),
      'doubled line ends': CLEAN.replaceAll('\n', '\r\r\n'),
      'no last line end': CLEAN.trimEnd(),
      'blank rows': `\n${CLEAN.replace('T2', '  \n,,\nT2')}\n,,\n`,
      padding: withDelimiter(' , '),
      quotes: CLEAN.replace(/[^,\n]+/g, '"$&"'),
      'a delimiter after each row': CLEAN.replaceAll('\n', ',\n'),
      'a delimiter after each record': CLEAN.replaceAll('5\n', '5,\n'),
      'a title': `Wind report\n${CLEAN}`,
      'a padded title': `Wind report,,\n,,\n${CLEAN}`,
      'a title with commas': `Wind, north, March\n\n${withDelimiter(';')}`,
      'a title with a stray quote': `"Wind report\n${CLEAN}`,
      'export details': `Site,North\nExported,2026-03-15\nRows,2\n${CLEAN}`,
      comments: `# Exported by A, B, and C\n# Source: SCADA\n${CLEAN}`,
      'a hash before the header': `#${CLEAN}`,
      'the header and its units as comments': `# Site 4\n# ${CLEAN.replace('T1', '# -,UTC,kW\nT1')}`,
      'a quoted header as a comment': `# ${CLEAN.replace(/[^,\n]+/g, '"$&"')}`,
      'group names': `Where,,Values\n${CLEAN}`,
      "Excel's hint": `sep=;\n${withDelimiter(';')}`,
      units: CLEAN.replace('T1', ',UTC,kW\nSmp,,Avg\nT1'),
      'decimal commas': withDelimiter(';').replaceAll('.', ','),
      'quoted decimal commas': CLEAN.replace(/(\d+)\.(\d+)/g, '"$1,$2"'),
      'thousands points': withDelimiter(';').replaceAll('.', ',').replace('1007', '1.007'),
      'thousands blanks': withDelimiter(';').replaceAll('.', ',').replace('1007', '1\u202F007'),
      'thousands commas': CLEAN.replace('1007.5', '"1,007.5"'),
      'day-first dates': CLEAN.replace(/2026-03-(\d\d)T(.{5}):00/g, '$1/03/2026 $2'),
      'dates with points': CLEAN.replace(/2026-03-0?(\d+)T/g, '$1.3.2026 '),
      'month-first dates': 'Id,Time,Power\nT1,3/14/2026 12:10 AM,7.35\nT2,3/4/2026 1:00 PM,1007.5',
    }),
  )('%s', async (_, text) => {
    expect(await read(text, { columns })).toMatchObject({ records: RECORDS, faults: [] });
  });
});

describe('the header', () => {
  it('gives the listed columns their spelling and order, and leaves others out', async () => {
    const { records } = await read('note; WIND_SPEED ;turbine id\nx;1;T1', {
      columns: ['TurbineId', 'WindSpeed'],
    });
    expect(JSON.stringify(records)).toBe('[{"TurbineId":"T1","WindSpeed":"1"}]');
  });

  it('tells names apart that differ only in case', async () => {
    expect((await read('t,T\n1,2', { columns: ['T', 't'] })).records).toEqual([{ T: '2', t: '1' }]);
  });

  it.each([
    ['a,,a,a_2\n1,2,3,4', [{ a: '1', column2: '2', a_3: '3', a_2: '4' }]],
    [
      ',a\n0,x\n1,y',
      [
        { column1: '0', a: 'x' },
        { column1: '1', a: 'y' },
      ],
    ],
    ['a,,c\nx,y,z', [{ a: 'x', column2: 'y', c: 'z' }]],
    ['land,2020,2021\nAT,1,2', [{ land: 'AT', 2020: '1', 2021: '2' }]],
    ['#,name\n1,x', [{ '#': '1', name: 'x' }]],
    [
      'name,tags\nx,a;b\ny,c;d',
      [
        { name: 'x', tags: 'a;b' },
        { name: 'y', tags: 'c;d' },
      ],
    ],
    ['People\nname,city,land\nAnn,Graz,AT', [{ name: 'Ann', city: 'Graz', land: 'AT' }]],
    ['v\n1,5\n2\n3,25', [{ v: '1.5' }, { v: '2' }, { v: '3.25' }]],
    [
      'id,v\nT1,n/a\nT2,1\nT3,2',
      [
        { id: 'T1', v: 'n/a' },
        { id: 'T2', v: '1' },
        { id: 'T3', v: '2' },
      ],
    ],
    [
      'id,v\nT1,offline\nT1,1\nT2,2',
      [
        { id: 'T1', v: 'offline' },
        { id: 'T1', v: '1' },
        { id: 'T2', v: '2' },
      ],
    ],
    ['# Site 4\n# a,b\n1,2', [{ a: '1', b: '2' }]],
    ['Readings\nV,A\n230,4', [{ V: '230', A: '4' }]],
    ['a,b\n', []],
    ['', []],
  ])('of %j', async (text, records) => {
    expect(await read(text)).toMatchObject({ records, faults: [] });
  });

  it.each([[undefined], [['t', 'v', 'w']]])(
    'may come again in another order, with columns %j',
    async (columns) => {
      const text = 'Logger 7\nt,v,w\ns,m/s,kW\n1,2,3\n1,2,3\nLogger 7\nT,W,V\ns,kW,m/s\n4,6,5\n';
      const { records, faults } = await read(text, { columns });
      expect([records.slice(1), faults]).toEqual([
        [
          { t: '1', v: '2', w: '3' },
          { t: '4', v: '5', w: '6' },
        ],
        [],
      ]);
    },
  );

  it('may come again with other names', async () => {
    const text = `${CLEAN}${'T2,2026-03-14,1\n'.repeat(30)}Unit,Time,Wind\nT3,2026-03-15,4\n`;
    expect((await read(text)).records.at(-1)).toEqual({ Unit: 'T3', Time: '2026-03-15', Wind: '4' });
    await expect(read(text, { columns: COLUMNS })).rejects.toThrow("line 34 lacks 'Id', 'Power'");
  });

  it('may have labels and then units below it', async () => {
    const text = CLEAN.replace('T1', 'Turbine,Stamp,Active power\n,,kW\nT1');
    expect(await read(text, { columns: COLUMNS })).toMatchObject({ records: RECORDS, faults: [{ line: 2 }] });
  });

  it('gains an unnamed column where a long file first uses it', async () => {
    const { records, faults } = await read(`a;b;;\n${'1;2;;\n'.repeat(30_000)}3;4;guessed;\n`);
    expect([records.at(-1), faults]).toEqual([{ a: '3', b: '4', column3: 'guessed' }, []]);
  });

  it('may be absent or fixed', async () => {
    expect((await read('x,1', { hasHeaderRow: false })).records).toEqual([{ column1: 'x', column2: '1' }]);
    expect((await read('x,1', { hasHeaderRow: false, columns: ['a', 'b'] })).records).toEqual([
      { a: 'x', b: '1' },
    ]);
    expect((await read('a,b\n\n10,20\n1,2', { hasHeaderRow: true, skipRows: 1 })).records).toEqual([
      { 10: '1', 20: '2' },
    ]);
  });

  it.each([
    ['T1,7.35\nT2,8.1', {}, /No row is clearly the header.*'hasHeaderRow'/],
    ['Site,North\n\ntime,value\n1,2\n3,4', {}, /No row is clearly the header.*'columns'/],
    ['a,b\nbad,worse\n1,2\n3,4', {}, /No row is clearly the header/],
    ['Device,North,Type\nt,v,w\n1,2,3\n4,5,6', {}, /No row is clearly the header/],
    ['t,v,w\nTime,Speed,Power\ns,m/s,kW\n1,2,3\n4,5,6\n7,8,9', {}, /No row is clearly the header/],
    ['From,To,Sum\n1,4,9\nt,v,w\n1,2,3\n4,5,6\n7,8,9', {}, /No row is clearly the header/],
    ['t,Sum,Peak\n1,4,9\nt,v,w\n1,2,3\n4,5,6\n7,8,9', {}, /No row is clearly the header/],
    ['# t,v\n# Time,Speed\n1,2\n3,4', {}, /No row is clearly the header/],
    ['T1,north\nT1,south\nT2,north', {}, /No row is clearly the header/],
    ['1,2\n3,4', { hasHeaderRow: false, columns: COLUMNS }, /No row fits: line 1 has 2 cells/],
    ['a,b,c\n1,2,3\na,b,x\n4,5,6', { columns: ['a', 'c'] }, /The header in line 3 lacks 'c'/],
    ['name\nDoe, Jo\nRoe, Al', {}, /No row is clearly the header/],
    ['Title\nId,Time\nT1,x', { columns: COLUMNS }, /lacks the column 'Power'. Line 2 has 'Id', 'Time'/],
    ['a,a\n1,2', { columns: ['a'] }, /has the column 'a' twice/],
    [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), {}, /Line 1 has bytes that are not utf-8. Set 'encoding'/],
    [Buffer.from('Größe,b\n1,2', 'latin1'), { columns: ['Größe'] }, /Set 'encoding'/],
  ])('is not guessed in %j', async (text, settings, message) => {
    await expect(read(text, settings)).rejects.toThrow(message);
  });
});

describe('numbers and dates', () => {
  it.each([
    [
      ['1.234', '2,5'],
      ['1234', '2.5'],
    ],
    [
      ['1,234', '2,5', 'n/a', ''],
      ['1.234', '2.5', 'n/a', ''],
    ],
    [
      ['1,234', '2.5'],
      ['1234', '2.5'],
    ],
    [
      ['0,125', '-1,250'],
      ['0.125', '-1.250'],
    ],
    [
      ['1,5', '2.5'],
      ['1.5', '2.5'],
    ],
    [['−9,3'], ['-9.3']],
    [
      ['0012,500', '09,5'],
      ['0012.500', '09.5'],
    ],
    [
      ['1.234', '1.987.000'],
      ['1234', '1987000'],
    ],
    [
      ['1,234', '1,987,000'],
      ['1234', '1987000'],
    ],
    [
      ['1.234E+03', '2,5', '1,234E+03'],
      ['1.234E+03', '2.5', '1.234E+03'],
    ],
    [
      ['13.03.2026 10.15.00', '13.03.2026 - 10:15 UTC'],
      ['2026-03-13T10:15:00', '2026-03-13T10:15:00Z'],
    ],
    [['13.03.2026 10:15:00:250'], ['2026-03-13T10:15:00.250']],
    [['2026-03-13 10:15:00,25'], ['2026-03-13T10:15:00.25']],
    [['2026-03-13 01:15 PM'], ['2026-03-13T13:15:00']],
    [
      ['offline', 'offline', 'offline', '1,234', '0,5'],
      ['offline', 'offline', 'offline', '1.234', '0.5'],
    ],
    [['01.02.2026'], ['2026-02-01']],
    [['31.12.2026 24:00'], ['2027-01-01T00:00:00']],
    [['2026-02-28 24:00:00'], ['2026-03-01T00:00:00']],
    [['2026/03/04 10:00'], ['2026-03-04T10:00:00']],
    [
      ['4-MAR-2026 10:00', '14 March 2026'],
      ['2026-03-04T10:00:00', '2026-03-14'],
    ],
    [['13 03 2026'], ['2026-03-13']],
    [
      ['3/4/26', '3/14/26'],
      ['2026-03-04', '2026-03-14'],
    ],
    [
      ['01/02/2026', '13/02/2026 7:05:09+01:00'],
      ['2026-02-01', '2026-02-13T07:05:09+01:00'],
    ],
  ])('%j become %j', async (cells, expected) => {
    expect(await column(cells)).toEqual(expected);
  });

  it.each([
    [['007', '01', '01,02']],
    [['192.168.100.200', '10.100.200.100']],
    [['555 123 456', '555 123 457']],
    [['1,2', '3', '1,2,3']],
    [['1,5', 'north', 'south', '03/04/2026']],
    [['12 Elm 2026', '4 May 1945 Street']],
    [['1.2.3', '1.10', '1.2.10']],
  ])('%j stay as written', async (cells) => {
    expect(await column(cells)).toEqual(cells);
  });

  it('go by the other columns where their own cells do not tell', async () => {
    const { records } = await read('a;b;c;d\n1,5;1,250;01/02/2026;13/02/2026');
    expect(records).toEqual([{ a: '1.5', b: '1.250', c: '2026-02-01', d: '2026-02-13' }]);
  });

  it('leave a quoted pair alone in a file with decimal points', async () => {
    expect((await read('a,b\n"1,2",0.5')).records).toEqual([{ a: '1,2', b: '0.5' }]);
  });

  it.each([
    [['1,234'], /Line 2, column 'v': '1,234' could have .* Set 'decimalSeparator'/],
    [['12', '1.234'], /Line 3, column 'v': '1.234'/],
    [['1.5', '2,5', '1.234'], /Line 4/],
    [['2,5', '1,234', '1,2,3'], /Line 3/],
    [['03/04/2026'], /Line 2, column 'v': '03\/04\/2026' could have .* Set 'dateOrder'/],
    [['13/04/2026', '04/13/2026'], /both orders/],
    [['11.03.26', '13.03.26'], /day, month or year first. Set 'dateOrder'/],
    [['11 03 2026'], /Set 'dateOrder'/],
  ])('%j are refused as ambiguous', async (cells, message) => {
    await expect(column(cells)).rejects.toThrow(message);
  });

  it('are not turned into thousands by one mistyped cell', async () => {
    await expect(read('a\tb\n0.5\t1.225\n0.6\t1,22')).rejects.toThrow("'1.225' could have");
  });

  it('follow the options', async () => {
    expect(await column(['1,234'], { decimalSeparator: ',' })).toEqual(['1.234']);
    expect(await column(['1,234'], { decimalSeparator: '.' })).toEqual(['1234']);
    expect(await column(['1,234'], { textColumns: ['V'] })).toEqual(['1,234']);
    expect(await column(['1.234'], {}, ',')).toEqual(['1.234']);
    expect(await column(['03/04/2026'], { dateOrder: 'MonthFirst' })).toEqual(['2026-03-04']);
    const { faults } = await read('d\n04/13/2026\n31/04/2026', { dateOrder: 'DayFirst' });
    expect(faults.map(({ code }) => code)).toEqual(['CSV_INVALID_DATE', 'CSV_INVALID_DATE']);
  });

  it.each([
    ['DayFirst', '2026-03-11'],
    ['MonthFirst', '2026-11-03'],
    ['YearFirst', '2011-03-26'],
  ] as const)('with a short year are read %s', async (dateOrder, date) => {
    expect(await column(['11.03.26'], { dateOrder })).toEqual([date]);
  });

  it('are refused if they contradict the options', async () => {
    await expect(column(['12/03/2026', '13/03/2026'], { dateOrder: 'MonthFirst' })).rejects.toThrow(
      "'13/03/2026' is no date with 'dateOrder: MonthFirst'",
    );
    await expect(column(['1,234', '2,5'], { decimalSeparator: '.' })).rejects.toThrow('contradicts');
  });

  it('become null where they are markers, which then say nothing about the notation', async () => {
    const nullValues = ['-9999', '-99.9', 'N/A'];
    const cells = ['-9999,00', '-99.9', 'n/a', '1.234', '2,5', '-999', '-9.999,0'];
    expect(await column(cells, { nullValues })).toEqual([null, null, null, '1234', '2.5', '-999', null]);
  });

  it('are decided by evidence at the far end of a long file', async () => {
    const { records } = await read(`d;v\n${'03/04/2026;1.234\n'.repeat(20_000)}13/04/2026;0,5\n`);
    expect(records[0]).toEqual({ d: '2026-04-03', v: '1234' });
  });

  it('are rewritten when they first appear late', async () => {
    const { records } = await read(`a;v\n${'x;1\n'.repeat(50_000)}x;2,5\n`);
    expect(records.at(-1)).toEqual({ a: 'x', v: '2.5' });
  });

  it('cost no second pass in a clean file', async () => {
    expect((await read(`${CLEAN}T3,2026-03-04 13:00:00,1.234\n`)).passes).toBe(1);
  });
});

describe('a bad row', () => {
  it('is one fault with its line and text', async () => {
    const text = 'a,b\n1,"x\r\ny"\n2\n3,"p,q",r\n4,"open\n5,"ok"\n6,5" disk\n7,"Big" Joe\n8,"end';
    const { records, lines, faults } = await read(text);
    expect(records.map(({ b }) => b)).toEqual(['x\r\ny', 'ok', '5" disk', '"Big" Joe']);
    expect(lines).toEqual([2, 7, 8, 9]);
    expect(faults).toEqual([
      {
        line: 4,
        value: '2',
        code: 'CSV_RAGGED_ROW',
        message: 'Line 4 has 1 cell, but the table has 2 columns',
      },
      expect.objectContaining({ line: 5, value: '3,"p,q",r', code: 'CSV_RAGGED_ROW' }),
      expect.objectContaining({ line: 6, value: '4,"open', code: 'CSV_UNPARSABLE_ROW' }),
      expect.objectContaining({ line: 10, code: 'CSV_UNPARSABLE_ROW' }),
    ]);
  });

  it('does not take the rest of a long file with its open quote', async () => {
    const { records, faults } = await read(`a,b\n1,"open\n${'2,x\n'.repeat(40_000)}`);
    expect([records.length, faults.length]).toEqual([40_000, 1]);
  });

  it('is not a quoted cell that spans many blocks', async () => {
    const long = `${'x'.repeat(999)}\n`.repeat(300);
    const { records, lines } = await read(`a,b\n1,"${long}"\n2,y`, { columns: ['a', 'b'] });
    expect([records[0].b === long, lines]).toEqual([true, [2, 303]]);
  });

  it('leaves the quotes of its other cells alone', async () => {
    const { records } = await read('a,b\n"Roe" ,5" disk\n"Doe"\u00a0,x', { columns: ['a', 'b'] });
    expect(records.map(Object.values)).toEqual([
      ['Roe', '5" disk'],
      ['Doe', 'x'],
    ]);
  });

  it('is not shifted by an unquoted decimal comma', async () => {
    const { records, faults } = await read('a,b,c\nx,1.5,2\ny,1,5,\nz,2.5,3');
    expect([records.length, faults[0]!.line]).toEqual([2, 3]);
  });

  it('may be a row of totals, unless a total is an ordinary record', async () => {
    expect(await read(`${CLEAN}Total,,1014.85`)).toMatchObject({
      records: RECORDS,
      faults: [{ line: 4, code: 'CSV_TOTALS_ROW' }],
    });
    expect((await read(`${CLEAN}Total,2026-03-14,1014.85`)).records).toHaveLength(3);
  });

  it.each([
    'Average,,507.4',
    'Rows: 2,,',
    'END',
    '$RT_COUNT$,2,',
    'Total rows: 2,,',
    'TRAILER,,2',
    'Turbine,Zeit,Leistung',
  ])('may be the trailer %j', async (trailer) => {
    expect(await read(CLEAN + trailer, { columns: COLUMNS })).toMatchObject({
      records: RECORDS,
      faults: [{ line: 4, code: 'CSV_TOTALS_ROW' }],
    });
  });

  it.each([3, 30_000])('may be the trailer of %d rows without dates', async (count) => {
    const text = `tag;v\r\nTotal;1\r\n${'A;2\r\n'.repeat(count - 1)}`;
    for (const trailer of [`Number of records;${count}`, 'Summe;7', `${count} rows;`])
      expect((await read(`${text}${trailer}\r\n\r\n`)).faults).toMatchObject([{ line: count + 2 }]);
    expect((await read(`${text}Pulse count;9\r\n`)).faults).toEqual([]);
  });

  it('names the encoding', async () => {
    const bytes = Buffer.from('a,b\nx,1\n\x80ä,2', 'latin1');
    await expect(read(bytes)).rejects.toThrow("Line 3 has bytes that are not utf-8. Set 'encoding'");
    const damaged = Buffer.concat([Buffer.from('a,b\nä,1\n'), Buffer.from([0xe4]), Buffer.from(',2')]);
    expect((await read(damaged)).faults).toMatchObject([{ line: 3, code: 'WRONG_ENCODING' }]);
    expect((await read(bytes, { encoding: 'windows-1252' })).records[1].a).toBe('€ä');
  });

  it('ends the file if it has no end itself', async () => {
    await expect(read('x'.repeat(5_000_000))).rejects.toThrow(/longer than the limit of 4194304/);
  });
});

describe('for any input', () => {
  const text = (units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });

  it('what a writer quotes is read back, with its lines, however the bytes arrive', async () => {
    const cell = text(['a', 'é', '😀', '"', ',', ';', '\t', ' ', '\n', '\r\n']);
    const table = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 6 });
    const style = fc.tuple(fc.constantFrom(',', ';', '\t'), fc.constantFrom('\n', '\r\n', '\r'));
    const property = fc.asyncProperty(
      table,
      style,
      fc.integer({ min: 50, max: 9000 }),
      async (rows, [delimiter, end], chunk) => {
        const quote = (cell: string) => (/^[aé😀]*$/u.test(cell) ? cell : `"${cell.replaceAll('"', '""')}"`);
        const padding = 'p'.repeat(400);
        const many = Array.from({ length: 150 }, (_, i) => [padding, ...rows[i % rows.length]!]);
        const written = many.map(
          (row) => row.map((cell, i) => (i ? quote(cell) : cell)).join(delimiter) + end,
        );
        const { records, lines } = await read(
          `p${delimiter}a${delimiter}b${end}${written.join('')}`,
          { columns: ['p', 'a', 'b'] },
          chunk,
        );
        expect(records.map(Object.values)).toEqual(many);
        expect(lines.at(-1)).toBe(
          1 +
            written
              .slice(0, -1)
              .join('')
              .split(/\r\n|\r|\n/).length,
        );
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 10 });
  });

  it('numbers mean the same in every notation, or are refused', async () => {
    const numbers = fc.array(
      fc
        .integer({ min: -9e8, max: 9e8 })
        .chain((n) => fc.constantFrom(n / 1000, n % 5000, (n % 5000) / 1000)),
      { minLength: 1, maxLength: 4 },
    );
    const property = fc.asyncProperty(
      numbers,
      fc.constantFrom('en-US', 'de-DE', 'fr-FR'),
      async (values, locale) => {
        const cells = await column(values.map((value) => value.toLocaleString(locale))).catch((error) => {
          expect(error.code).toBe('CSV_AMBIGUOUS');
        });
        // A cell that stays as written is no number to any node, so it cannot be misread.
        cells?.forEach((cell, i) => expect([values[i], NaN]).toContainEqual(Number(cell)));
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });

  it('the form that is told from the bytes of a cell is the one that the full rules give it', () => {
    const units = ['0', '1', '23', '456', '.', ',', '-', '2026-03-04', 'T', ' ', 'n', 'a', 'é', '−'];
    const property = fc.property(fc.string({ unit: fc.constantFrom(...units), maxLength: 5 }), (cell) => {
      const bytes = Buffer.from(`${cell}-01-01T10`);
      expect([undefined, formOf(cell)]).toContain(quickFormOf(bytes, 0, Buffer.byteLength(cell)));
    });
    fc.assert(property, { seed: 4, numRuns: 5000 });
  });

  it('there are records or a message, and no crash', async () => {
    const junk = fc.array(text(['a', '1', '.', ',', ';', '"', ' ', '\r', '#', '\0', '/']), { maxLength: 6 });
    const property = fc.asyncProperty(
      junk,
      fc.constantFrom({}, { columns: ['a'] }, { hasHeaderRow: false }),
      async (lines, settings) => {
        await read(lines.join('\n'), settings).catch((error) => expect(error).toBeInstanceOf(DataError));
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 400 });
  });
});
