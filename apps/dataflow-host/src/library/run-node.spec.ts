import { Injectable } from '@nestjs/common';
import { DataError, LoadError, NodeOptions, PipelineNode } from '.';
import { runNode } from './testing';

@Injectable()
class Words {
  hello = 'Hello';
}

@PipelineNode({ type: 'Greet@1', summary: 'Greets.', options: NodeOptions })
class GreetNode {
  constructor(private readonly words: Words) {}
  compile = () => (context) => {
    if (typeof context.root !== 'string') throw new DataError('NO_NAME', 'Whom?');
    context.root = `${this.words.hello}, ${context.root}`;
  };
}

const providers = [GreetNode, { provide: Words, useValue: { hello: 'Hi' } }];

it("runs a user's node with a stand-in for what it injects", async () => {
  expect((await runNode({ type: 'Greet@1' }, { providers, input: 'Ada' })).output).toBe('Hi, Ada');
});

it("rejects with the node's code, or with a LoadError for wrong options", async () => {
  await expect(runNode({ type: 'Greet@1' }, { providers })).rejects.toMatchObject({ code: 'NO_NAME' });
  await expect(runNode({ type: 'Greet@1', loud: true }, { providers })).rejects.toThrow(LoadError);
});

it('keeps number text, and gives error records and events', async () => {
  const transformations = [
    { type: 'ConvertDataType@1', path: '$.n', targetPath: '$.n', valueType: 'Int' },
    { type: 'ToPipelineDataEvent@1', path: '$.n', targetPipelineRtId: 'a'.repeat(24) },
  ];
  const inputJson = '{"records":[{"n":"1","x":1.0},{"n":"x"}]}';
  expect(await runNode({ type: 'ProcessRecords@1', transformations }, { inputJson })).toMatchObject({
    outputJson: '{"records":[{"n":1,"x":1.0}]}',
    errorRecords: [{ code: 'WRONG_TYPE', record: { n: 'x' } }],
    events: [{ to: 'a'.repeat(24), payload: 1 }],
  });
});
