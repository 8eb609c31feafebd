import { isTransient, parseJson, RunOrder } from '@dataflow-host/pipeline';
import { checkPipeline, loadPipeline, newRun } from '../engine/run-pipeline';
import { freePort, waitFor } from '../support';
import { FARM } from './farm-model';
import { runWith, startRepository } from './stand-in';

const APPLY = '{ type: ApplyChanges@2, entityUpdatesPath: $.u, associationUpdatesPath: $.a }';
const FIND = '{ type: GetRtEntitiesByType@1, ckTypeId: Farm/Pump }';
const change = (options, name = 'count', path = '$.n') =>
  `{ type: CreateUpdateInfo@1, targetPath: $.u, targetValueWriteMode: Append, ${options}, attributeUpdates: [{ attributeName: ${name}, valuePath: '${path}' }] }`;
const NEW = 'updateKind: Insert, rtIdPath: $.none, generateRtId: true';
const INSERT = change(`ckTypeId: Farm/Pump, ${NEW}`);
const UPDATE = change('ckTypeId: Farm/Pump, updateKind: Update, rtIdPath: $.id');
const link = (origin, target, role = 'System/ParentChild') =>
  `{ type: CreateAssociationUpdate@1, targetPath: $.a, targetValueKind: Array, updateKind: Create, associationRoleId: ${role},
     originCkTypeId: Farm/Pump, originRtIdPath: '${origin}', targetCkTypeId: Farm/Field, targetRtIdPath: '${target}' }`;
const LINKED = [INSERT, change(`ckTypeId: Farm/Field, ${NEW}`, 'name'), link('$.u[0].RtId', '$.u[1].RtId')];

let repository: Awaited<ReturnType<typeof startRepository>>;
let input: string;
beforeEach(async () => {
  repository = await startRepository();
  input = JSON.stringify({ n: 1, id: repository.store.add('Farm/Pump', {}).rtId });
});
const patient = (settings = {}) => newRun({ outside: { canWait: true }, ...settings });
const run = (nodes, options = {}) => runWith(repository.settings, nodes, input, options);
const load = (nodes, settings = repository.settings) =>
  loadPipeline(`transformations: [${nodes}]`, { configurations: JSON.stringify({ repository: settings }) });

/** The first mutation gets what `answer` gives. */
function interceptOnce(answer) {
  repository.intercept = (name, execute) =>
    name === 'Apply' && repository.named(name).length === 1 ? answer(execute) : execute();
}

describe('requests', () => {
  it('are one for the model and one for the batch, for a loop over 10,000 updates of 1,000 entities', async () => {
    const ids = Array.from({ length: 1000 }, () => repository.store.add('Farm/Pump', {}).rtId);
    input = JSON.stringify({ rows: Array.from({ length: 10_000 }, (_, n) => ({ id: ids[n % 1000], n })) });
    const update = change('ckTypeId: Farm/Pump, updateKind: Update, rtIdPath: $.key.id', 'count', '$.key.n');
    await run([
      `{ type: ForEach@1, iterationPath: $.rows, mergePath: '$.u[0]', targetPath: $.u, transformations: [${update}] }`,
      APPLY,
    ]);
    expect(repository.operations.map(({ name }) => name)).toEqual(['Type', 'Record', 'Apply']);
    expect(repository.store.entities.at(-1).attributes).toEqual({ Count: 9999 });
  });

  it('hold values only as variables', async () => {
    input = '{"n":"x\\") { rtId } #"}';
    await run([change('ckTypeId: Farm/Pump, updateKind: Insert', 'name'), APPLY]);
    expect(repository.named('Apply')[0].query).not.toMatch(/Farm|#/);
    expect(repository.store.entities[1].attributes).toEqual({ Name: 'x") { rtId } #' });
  });

  it('ask for the model again after a minute', async () => {
    await run([INSERT]);
    await run([INSERT]);
    expect(repository.named('Type')).toHaveLength(1);
    const now = performance.now.bind(performance);
    const clock = jest.spyOn(performance, 'now').mockImplementation(() => now() + 61_000);
    await run([INSERT]).finally(() => clock.mockRestore());
    expect(repository.named('Type')).toHaveLength(2);
  });

  it('get a new token when the old one is refused', async () => {
    await run([FIND]);
    repository.revokeToken();
    expect(await run([FIND])).toContain('"TotalCount":1');
  });

  it("use a service account of any name, and the configuration's own tenant", async () => {
    const { url, issuerUri } = repository.settings;
    const account = {
      Url: url,
      IssuerUri: issuerUri,
      ClientId: 'host',
      ClientSecret: 's3cret',
      TenantId: 'farm',
    };
    expect(await run([FIND], { configurations: JSON.stringify({ Robot: account }) })).toContain(
      '"TotalCount":1',
    );
  });
});

describe('a batch', () => {
  const handWritten = (attributes) =>
    `{ type: WriteJson@1, targetPath: $.u, jsonString: '[{"CkTypeId":"Farm/Pump","RtEntity":{"Attributes":${attributes}}}]' }`;

  it.each([
    [
      'new entities that are linked',
      LINKED,
      'BATCH_NOT_ATOMIC',
      'A new Farm/Pump and a new Farm/Field are linked by System/ParentChild',
    ],
    [
      'a new id in an attribute',
      [INSERT, change(`ckTypeId: Farm/Field, ${NEW}`, 'name', '$.u[0].RtId')],
      'BATCH_NOT_ATOMIC',
      'on a .NET adapter that holds only ApplyChanges@2',
    ],
    [
      'an id of its own choice',
      [change('ckTypeId: Farm/Pump, updateKind: Insert, rtId: 0f0000000000000000000001')],
      'BATCH_NOT_ATOMIC',
      'picks ids itself',
    ],
    ['an unknown attribute', [handWritten('{"Cont":1}')], 'UNKNOWN_ATTRIBUTE', "Did you mean 'Count'?"],
    [
      'an unknown member of a record',
      [handWritten('{"Place":{"CkRecordId":"Farm/Place","Attributes":{"Town":1}}}')],
      'UNKNOWN_ATTRIBUTE',
      "no attribute 'Town'",
    ],
    [
      'an unknown role',
      [link('$.id', '$.id', 'System/Related')],
      'UNKNOWN_ROLE',
      'cannot be the origin of System/Related',
    ],
    ['an unknown type', [change(`ckTypeId: Farm/Mill, ${NEW}`)], 'REPOSITORY_REFUSED', 'ASSET1005'],
  ])('with %s is refused before it is sent', async (_, nodes, code, message) => {
    await expect(run([...nodes, APPLY])).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
    expect(repository.named('Apply')).toEqual([]);
  });

  it('is refused if the API would take its role for another of the same name', async () => {
    const [role] = FARM.roles;
    const { settings } = await startRepository({ ...FARM, roles: [role, { ...role, id: 'Farm/Waters' }] });
    await expect(
      runWith(settings, [link('$.id', '$.id', 'Farm/Waters'), APPLY], input),
    ).rejects.toMatchObject({
      code: 'NOT_SUPPORTED',
    });
  });

  it('is warned of at load if it links new entities, unless it is handed over', async () => {
    const warnings = async (nodes) =>
      (await checkPipeline(`transformations: [${nodes}]`)).problems.all.filter(
        ({ severity }) => severity !== 'note',
      );
    expect(await warnings([...LINKED, APPLY])).toMatchObject([
      { message: expect.stringContaining('may link new entities') },
    ]);
    expect(await warnings([...LINKED, '{ type: ToPipelineDataEvent@1 }'])).toEqual([]);
    expect(await warnings([INSERT, link('$.u[0].RtId', '$.field'), APPLY])).toEqual([]);
  });

  it("fails with the model's reason", async () => {
    repository.store.entities = [];
    await expect(run([UPDATE, APPLY])).rejects.toThrow(/ASSET1004: .*does not exist/);
  });

  it('can report a duplicate key', async () => {
    interceptOnce(() => [
      200,
      '{"errors":[{"message":"E11000 duplicate key error","extensions":{"code":"ASSET1001"}}]}',
    ]);
    const nodes = [
      INSERT,
      '{ type: ApplyChanges@2, entityUpdatesPath: $.u, onDuplicateKey: Report, duplicateKeyTargetPath: $.twice }',
    ];
    expect([JSON.parse(await run(nodes)).twice, JSON.parse(await run(nodes)).twice]).toEqual([true, false]);
  });
});

describe('a repository that is away', () => {
  it('shows as an outage, and the run goes on when it is back', async () => {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const pipeline = await load([INSERT, APPLY], { ...repository.settings, url, issuerUri: url });
    const running = pipeline.execute(parseJson(input), patient());
    await waitFor(() => pipeline.nodes[0].outage);
    const { store } = await startRepository(FARM, port);
    await running;
    expect([store.entities.length, pipeline.nodes[0].outage]).toEqual([1, undefined]);
  });

  it.each([
    ['answers 503', () => [503]],
    [
      'has lost its database',
      () => [
        200,
        '{"errors":[{"message":"A timeout occurred selecting a server","extensions":{"code":"ASSET1001"}}]}',
      ],
    ],
  ])('gets an insert again if it %s', async (_, answer) => {
    interceptOnce(answer);
    await run([INSERT, APPLY], { run: patient() });
    expect(repository.store.entities).toHaveLength(2);
  });

  it.each(['hang up', [504], [500, 'Oops']])('never gets an insert again after %p', async (answer) => {
    interceptOnce((execute) => execute().then(() => answer));
    const error = await run([INSERT, APPLY], { run: patient() }).catch((thrown) => thrown);
    expect([error.code, isTransient(error), error.cause.mayHaveActed]).toEqual([
      'OUTCOME_UNKNOWN',
      false,
      true,
    ]);
    expect(repository.store.entities).toHaveLength(2);
  });

  it("never gets an insert again that the run's time limit has cut short", async () => {
    await run([INSERT]);
    interceptOnce(() => undefined);
    await expect(run([INSERT, APPLY], { run: patient({ timeoutMs: 1000 }) })).rejects.toMatchObject({
      code: 'OUTCOME_UNKNOWN',
    });
  });

  it('gets updates again, and in the order of their runs', async () => {
    interceptOnce(() => 'hang up');
    const pipeline = await load([UPDATE, APPLY]);
    const order = new RunOrder(false);
    await Promise.all(
      [1, 2, 3].map((n) => pipeline.execute(parseJson(input.replace('1', `${n}`)), patient({ order }))),
    );
    expect(
      repository.named('Apply').map(({ variables }) => variables.step0[0].item.attributes[0].value),
    ).toEqual([1, 1, 2, 3]);
  });

  it.each([
    [{ clientSecret: 'wrong' }, 'Check the client id and the client secret'],
    [{ issuerUri: undefined, clientId: undefined, clientSecret: undefined }, 'answered 401'],
  ])("fails a caller's run at once, with %j", async (settings, message) => {
    const error = await runWith({ ...repository.settings, ...settings }, [FIND]).catch((thrown) => thrown);
    expect([error.code, isTransient(error), error.message]).toEqual([
      'REPOSITORY_UNAVAILABLE',
      true,
      expect.stringContaining(message),
    ]);
  });

  it('does not keep a caller behind a batch that hangs', async () => {
    interceptOnce(() => undefined);
    const first = newRun();
    const hanging = run([INSERT, APPLY], { run: first }).catch((error) => error.code);
    await waitFor(() => repository.named('Apply').length === 1);
    await expect(run([INSERT, APPLY], { run: newRun({ timeoutMs: 500 }) })).rejects.toMatchObject({
      code: 'REPOSITORY_UNAVAILABLE',
    });
    first.interrupt('The host stops');
    expect([await hanging, repository.named('Apply').length]).toEqual(['OUTCOME_UNKNOWN', 1]);
  });

  it("holds a run that it never answers no longer than the run's limit", async () => {
    repository.intercept = (name, execute) => (name === 'Find' ? undefined : execute());
    await expect(run([FIND], { run: newRun({ timeoutMs: 300 }) })).rejects.toMatchObject({
      code: expect.stringMatching(/^(?:RUN_TIMEOUT|REPOSITORY_UNAVAILABLE)$/),
    });
  });
});
