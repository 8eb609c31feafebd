import fc from 'fast-check';
import jsonata from 'jsonata';
import { checkPipeline, newRun, runPipeline } from '../../../../test/engine/run-pipeline';

const yaml = (expression, options = '') =>
  `transformations: [{ type: Jsonata@1, expression: ${JSON.stringify(expression)}, ${options} }]`;
const evaluate = (expression, input = '{}', options = '') => runPipeline(yaml(expression, options), input);

const LONG = '9007199254740993';
const ORDER = `{"id":${LONG},"fine":0.12345678901234567890,"2":0,"1":0,"lines":[{"n":2.0,"price":1.50},{"n":0.0,"price":1.5},{"n":1,"price":1e1}]}`;

describe('Jsonata@1', () => {
  it.each([
    ['$', ORDER],
    ['{"a": id, "b": fine, "c": lines.price}', `{"a":${LONG},"b":0.12345678901234567890,"c":[1.50,1.5,1e1]}`],
    ['{"count": $count(lines) - 1, "n": lines[0].n}', '{"count":2,"n":2.0}'],
    ['$sum(lines.(n * price))', '13'],
    ['$map(lines, function($l) { $l.price })', '[1.50,1.5,1e1]'],
    ['$sort(lines.n)', '[0.0,1,2.0]'],
    ['$distinct(lines.price)', '[1.50,1e1]'],
    ['lines[0] ~> | $ | {"x": 1} |', '{"n":2.0,"price":1.50,"x":1}'],
    ['id & "/" & lines[0].price & "/" & (0.1 + 0.2)', `"${LONG}/1.50/0.3"`],
    ['$string({"id": id})', `"{\\"id\\":${LONG}}"`],
    [`[id = ${LONG}, id = 9007199254740992, id in [1, ${LONG}], id = "${LONG}"]`, '[true,false,true,false]'],
    [`-${LONG}`, `-${LONG}`],
    ['id ? $type(id)', '"number"'],
    ['missing * 2', 'null'],
    ['[constructor, lines.length, $.toString]', '[]'],
  ])('gives for %s: %s', async (expression, result) =>
    expect(await evaluate(expression, ORDER)).toBe(result),
  );

  it.each([
    'id + 0',
    '-id',
    'id > 1',
    'fine * 1',
    '$sum([id])',
    '$round(?, 2)(fine)',
    'id.$abs()',
    `$number("${LONG}")`,
    '$number("0.12345678901234567890")',
    '9007199254740991 + 2 - 2',
    '$power(3, 40)',
    `${LONG} % 2`,
    '$map([3], $power(?, 40))',
  ])('fails rather than lose digits in %s', (expression) =>
    expect(evaluate(expression, ORDER)).rejects.toMatchObject({ code: 'PRECISION_LOST' }),
  );

  it('computes what JSONata itself does, however the numbers are spelled', async () => {
    const expressions = `
      a + b * c; -a; a % 7; [a < b, a <= b, a = b, a != b, a in list]; a and b; a or b; a ? b : c; a ?: b; a ?? b;
      [0..$abs($floor(a))]; list[a]; list[$ > 0]; list[$]; rows[n]; rows[n = $$.a].n; rows^(>n).n; rows[0] = rows[1]; $sum(list);
      $max(list); $min(list); $average(list); $round(a, 1); a.$ceil(); $sort(list); $distinct(list); $distinct(rows); $distinct(rows.n);
      $sort(rows, function($x, $y) { $x.n > $y.n }); $filter(list, function($v) { $v }); $filter(list, $boolean); $not(a);
      $sift($, function($v) { $v }); $map(list, $abs); $map(list, $round(?, 0)); a ~> $abs; a ~> $power(2); $type(a); $number(a);
      $reduce(list, function($x, $y) { $x + $y }); function($x)<n:n> { $x * 2 }(a); $substring("abcdef", a); $keys(a); **; rows.*;
      $formatNumber(a, "0.00"); rows{ (n > 0 ? "up" : "down"): $sum(n) }; rows#$i[$i >= $$.a]; rows.n[% != null]; $merge(rows);
      $ ~> | rows | {"n": n + 1} |; $zip(list, rows.n); $lookup($, "a"); $count(a); $append(a, list); $exists(a)`
      .trim()
      .split(/;\s+/);
    const number = fc.constantFrom('0', '0.0', '1', '1.0', '1.50', '1.5', '-2.00', '2e0', '0.25');
    const outcome = (promise) => promise.catch(() => 'fails');
    for (const expression of expressions) {
      await fc.assert(
        fc.asyncProperty(
          fc.tuple(number, number, number),
          fc.array(number, { maxLength: 4 }),
          async ([a, b, c], list) => {
            const input = `{"a":${a},"b":${b},"c":${c},"list":[${list}],"rows":[${list.map((n) => `{"n":${n}}`)}]}`;
            const theirs = jsonata(expression)
              .evaluate(JSON.parse(input))
              .then((value) => JSON.stringify(value ?? null));
            const ours = evaluate(expression, input).then((text) => JSON.stringify(JSON.parse(text)));
            const [expected, actual] = await Promise.all([outcome(theirs), outcome(ours)]);
            expect([expression, actual]).toEqual([expression, expected]);
          },
        ),
        { seed: 1, numRuns: 12 },
      );
    }
  });

  it('reads its path, sees a loop, and writes as other nodes do', async () => {
    const loop = `transformations:
      - { type: ForEach@1, iterationPath: $.xs, targetPath: $.ys, transformations: [{ type: Jsonata@1, expression: key * full.k, targetPath: $.key }] }
      - { type: Jsonata@1, path: $.ys, expression: $sum($), targetPath: $.xs, targetValueWriteMode: Append }`;
    expect(await runPipeline(loop, '{"k":2,"xs":[1,2]}')).toBe('{"k":2,"xs":[1,2,6],"ys":[2,4]}');
  });

  it('names the line and column of a mistake in the file', async () => {
    const { problems } = await checkPipeline(
      'transformations:\n  - type: Jsonata@1\n    expression: |\n      {\n        "a": 1 +* ]\n      }',
    );
    expect(problems.all.filter(({ severity }) => severity === 'error')).toMatchObject([
      { place: { line: 5, column: 19 } },
    ]);
  });

  it.each([
    ['1 +\n  a * 2', '{"a":null}', 'EXPRESSION_FAILED', 'must evaluate to a number (line 2, column 5 of'],
    ['$error("no stock")', '{}', 'EXPRESSION_FAILED', 'no stock'],
    ['1 / a', '{"a":0.0}', 'OUT_OF_RANGE', 'division by zero'],
    ['$eval(a)', '{"a":"1"}', 'EXPRESSION_FAILED', '$eval is not available'],
    ['a', '{"a":{"_jsonata_lambda":true}}', 'WRONG_TYPE', 'reserves the keys'],
    ['$sum', '{}', 'WRONG_TYPE', 'a function'],
    ['$ ~> | $ | {"self": $} |', '{}', 'TOO_DEEP', '64 levels'],
    ['($f := function($n) { 1 + $f($n) }; $f(0))', '{}', 'TOO_DEEP', 'recurses too deeply'],
    ['$contains(a, /^(a+)+$/)', `{"a":"${'a'.repeat(50)}!"}`, 'PATTERN_TOO_SLOW', 'limit of 1 s'],
  ])('fails on %j with %s', (expression, input, code, message) =>
    expect(evaluate(expression, input)).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    }),
  );

  it('matches with JavaScript’s regular expressions', async () =>
    expect(await evaluate('$replace(a, /(\\d+)X/i, "$1")', '{"a":"1x 22X"}')).toBe('"1 22"'));

  it('groups a large input without taking its width for depth', async () => {
    const rows = JSON.stringify(Array.from({ length: 6000 }, (_, i) => ({ k: `k${i}`, v: i })));
    expect(await evaluate('$count($keys(${k: $sum(v)}))', rows)).toBe('6000');
  });

  const ENDLESS = '($f := function() { $f() }; $f())';

  it('ends an endless expression at its timeout', () =>
    expect(evaluate(ENDLESS, '{}', "timeout: '00:00:00.05'")).rejects.toMatchObject({
      code: 'EXPRESSION_TOO_SLOW',
    }));

  it('lets timers run meanwhile, and can be interrupted', async () => {
    const run = newRun();
    const running = runPipeline(yaml(ENDLESS), '{}', { run });
    setTimeout(() => run.interrupt('The host stops'), 50);
    await expect(running).rejects.toMatchObject({ code: 'HANDED_BACK' });
  });
});
