import { randomUUID } from 'node:crypto';
import { newRun } from '../engine/run-pipeline';
import { runWith, startRepository } from './stand-in';

/** These tests use only pipelines, so they run against a real tenant too. See README.md. */
let settings, tag;
beforeEach(async () => {
  const { TEST_REPOSITORY } = process.env;
  settings = TEST_REPOSITORY ? JSON.parse(TEST_REPOSITORY) : (await startRepository()).settings;
  tag = randomUUID();
});

const text = (nodes, input = {}, options?) =>
  runWith(settings, nodes, JSON.stringify({ tag, ...input }), options);
const run = async (nodes, input?, options?) => JSON.parse(await text(nodes, input, options));

const APPLY = '{ type: ApplyChanges@2, entityUpdatesPath: $.u, associationUpdatesPath: $.a }';
const entries = (values) =>
  Object.entries(values).map(
    ([name, value]) =>
      `{ attributeName: ${name}, ${/^\$/.test(`${value}`) ? 'valuePath' : 'value'}: ${JSON.stringify(value)} }`,
  );
const change = (type, options, values = {}) =>
  `{ type: CreateUpdateInfo@1, ckTypeId: Farm/${type}, targetPath: $.u, targetValueWriteMode: Append, ${options}, attributeUpdates: [${entries(values)}] }`;
const insert = (type, values = {}) =>
  change(type, 'updateKind: Insert, rtIdPath: $.none, generateRtId: true', { name: '$.tag', ...values });
const link = (kind, pump, field) =>
  `{ type: CreateAssociationUpdate@1, targetPath: $.a, targetValueWriteMode: Append, updateKind: ${kind}, associationRoleId: System/ParentChild,
     originCkTypeId: Farm/Pump, originRtIdPath: '${pump}', targetCkTypeId: Farm/Field, targetRtIdPath: '${field}' }`;
const find = (filter = '', options = '', type = 'Pump') =>
  `{ type: GetRtEntitiesByType@1, ckTypeId: Farm/${type}, fieldFilters: [{ attributePath: name, comparisonValuePath: $.tag }, ${filter}], ${options} }`;
const store = async (...inserts) => (await run([...inserts, APPLY])).u.map(({ RtId }) => RtId);
const neighbours = async (id, direction) => {
  const [origin, target] = direction === 'Outbound' ? ['Pump', 'Field'] : ['Field', 'Pump'];
  const node = `{ type: GetAssociationTargets@1, originRtIdPath: $.id, originCkTypeId: Farm/${origin}, targetCkTypeId: Farm/${target},
    associationRoleId: System/ParentChild, graphDirection: ${direction} }`;
  const [{ OriginRtId, Items }] = await run([node], { id });
  expect(OriginRtId).toBe(id);
  return Items.map(({ RtId }) => RtId);
};

it('loses no attribute of several updates of one entity in ApplyChanges@1', async () => {
  const [id] = await store(insert('Pump'));
  const update = (values) => change('Pump', 'updateKind: Update, rtIdPath: $.id', values);
  const updates = [update({ flow: 1, count: 2 }), update({ flow: 3 })];
  const { Items } = await run([...updates, '{ type: ApplyChanges@1, path: $.u }', find()], { id });
  expect(Items[0].Attributes).toEqual({ Name: tag, Flow: 3, Count: 2 });
});

it('checks for a duplicate', async () => {
  const [id] = await store(insert('Pump'));
  const check = (value) =>
    run(
      [
        '{ type: CheckDuplicate@1, ckTypeId: Farm/Pump, attributeName: Name, valuePath: $.value, targetPath: $.is, existingEntityPath: $.found }',
      ],
      { value },
    );
  expect(await check(tag)).toMatchObject({ is: true, found: { RtId: id } });
  for (const value of [`${tag}x`, '@1', '', null, undefined])
    expect(await check(value)).toEqual({ tag, value, is: false });
  await expect(check([tag])).rejects.toMatchObject({ code: 'WRONG_TYPE' });
});

it('reads back what it stored, with every digit', async () => {
  const values = {
    flow: 5,
    big: '9007199254740993',
    on: true,
    seen: '2026-05-04 06:07',
    state: 'Running',
    tags: ['a', '"} #'],
    'place.zip': 4020,
  };
  const [id] = await store(insert('Pump', values));
  expect(
    await text(['{ type: GetRtEntitiesById@1, ckTypeId: Farm/Pump, rtIdsPath: $.id }'], { id }),
  ).toContain(
    `"Attributes":{"Name":"${tag}","Flow":5.0,"Big":9007199254740993,"On":true,"Seen":"2026-05-04T06:07:00Z","State":2,"Tags":["a","\\"} #"],` +
      '"Place":{"CkRecordId":"Farm/Place","Attributes":{"Zip":4020}}}',
  );
});

it('filters, sorts and pages, over derived types too', async () => {
  await store(
    ...[3, 1, 2].map((count) => insert('Pump', { count })),
    insert('DeepPump', { count: 4, depth: 7 }),
  );
  const counts = async (filter, options = '', input?) => {
    const { TotalCount, Items } = await run(
      [find(filter, `sortOrders: [{ attributeName: count, sortOrder: Descending }], ${options}`)],
      input,
    );
    return [TotalCount, Items.map(({ Attributes }) => Attributes.Count)];
  };
  expect(await counts('', 'skip: 1, take: 2')).toEqual([4, [3, 2]]);
  expect(await counts('{ attributePath: count, operator: GreaterEqualThan, comparisonValue: 3 }')).toEqual([
    2,
    [4, 3],
  ]);
  expect(await counts('{ attributePath: count, operator: In, comparisonValue: [1, 4] }')).toEqual([
    2,
    [4, 1],
  ]);
  expect(
    await counts('{ attributePath: count, operator: NotIn, comparisonValuePath: $.n }', '', { n: 2 }),
  ).toEqual([3, [4, 3, 1]]);
  expect(await text([find('{ attributePath: count, comparisonValue: 4 }')])).toMatch(
    /"CkTypeId":"Farm\/DeepPump".*"Depth":7\.0/,
  );
});

it('takes text from a document for text, not for a formula', async () => {
  tag = `@${tag}`;
  await store(insert('Pump'));
  expect((await run([find()])).TotalCount).toBe(1);
});

it('stores nothing of a batch of which one part fails', async () => {
  const missing = change('Field', 'updateKind: Update, rtId: 0f00000000000000000000ff', { name: 'x' });
  const [id] = await store(insert('Pump', { count: 1 }));
  const batch = [
    change('Pump', 'updateKind: Update, rtIdPath: $.id', { count: 2 }),
    missing,
    insert('Pump'),
    APPLY,
  ];
  await expect(run(batch, { id })).rejects.toMatchObject({ code: 'REPOSITORY_REFUSED' });
  expect((await run([find()])).Items).toMatchObject([{ Attributes: { Count: 1 } }]);
});

it('links new entities with stored ones, moves a child and deletes it', async () => {
  const [field] = await store(insert('Field'));
  const pump = (await run([insert('Pump'), link('Create', '$.u[0].RtId', '$.field'), APPLY], { field })).a[0]
    .Origin.RtId;
  expect([await neighbours(pump, 'Outbound'), await neighbours(field, 'Inbound')]).toEqual([[field], [pump]]);

  const moved = await run(
    [insert('Field'), link('Create', '$.pump', '$.u[0].RtId'), link('Delete', '$.pump', '$.field'), APPLY],
    { field, pump },
  );
  const second = moved.u[0].RtId;
  expect(await neighbours(pump, 'Outbound')).toEqual([second]);

  await run([link('Create', '$.pump', '$.field'), link('Delete', '$.pump', '$.second'), APPLY], {
    field,
    second,
    pump,
  });
  expect(await neighbours(field, 'Inbound')).toEqual([pump]);
  await run(
    [change('Pump', 'updateKind: Delete, rtIdPath: $.pump'), link('Delete', '$.pump', '$.field'), APPLY],
    { field, pump },
  );
  expect(await neighbours(field, 'Inbound')).toEqual([]);
});

it('links two new entities in two batches', async () => {
  const first = [
    insert('Field'),
    APPLY,
    '{ type: SetPrimitiveValue@1, valuePath: "$.u[0].RtId", targetPath: $.field }',
    '{ type: Project@1, fields: [{ path: u }] }',
  ];
  const { field, u } = await run([...first, insert('Pump'), link('Create', '$.u[0].RtId', '$.field'), APPLY]);
  expect(await neighbours(field, 'Inbound')).toEqual([u[0].RtId]);
});

it('inserts once when a lookup comes first, however often the message does', async () => {
  const nodes = [
    '{ type: GetOrCreateRtEntitiesByType@1, ckTypeId: Farm/Pump, fieldFilters: [{ attributePath: name, comparisonValuePath: $.tag }] }',
    change('Pump', 'updateKindPath: $.modOperation, rtIdPath: $.rtId', { name: '$.tag' }),
    APPLY,
  ];
  const [first, second] = [await run(nodes), await run(nodes)];
  expect([first.modOperation, second.modOperation, second.rtId]).toEqual([0, 1, first.rtId]);
  expect((await run([find()])).TotalCount).toBe(1);
});

it('mends the ids around a loop that stores them', async () => {
  const nodes = [
    '{ type: GetRtEntitiesByWellKnownName@1, ckTypeId: Farm/Pump, path: $.rows, wellKnownNamePath: n, generateInsertOperation: true }',
    `{ type: ForEach@1, iterationPath: $.rows, mergePath: $.none, targetPath: $.results, transformations: [
      ${change('Pump', 'updateKindPath: $.key.modOperation, rtIdPath: $.key.rtId, rtWellKnownNamePath: $.key.n', { name: '$.tag' })}, ${APPLY}] }`,
  ];
  const { rows } = await run(nodes, { rows: [{ n: `${tag}-1` }, { n: `${tag}-2` }] });
  const stored = (await run([find()])).Items.map(({ RtWellKnownName, RtId }) => [RtWellKnownName, RtId]);
  expect(stored.sort()).toEqual(rows.map(({ n, rtId }) => [n, rtId]));
});

it('reads in a dry run, and does not write', async () => {
  await store(insert('Pump'));
  expect(
    (await run([insert('Pump'), APPLY, find()], {}, { run: newRun({ isDryRun: true }) })).TotalCount,
  ).toBe(1);
});
