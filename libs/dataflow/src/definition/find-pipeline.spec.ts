import { findPipeline, pipelinesNamed, requirePipeline } from './find-pipeline';

const [ONE, TWO, THREE] = ['a', 'b', 'c'].map((digit) => digit.repeat(24));
const named = [
  ['Billing', ONE],
  ['billing', TWO],
  [TWO, THREE],
];

describe.each([
  ['drafts', named.map(([name, rtId]) => ({ name, rtId }))],
  ['definitions', named.map(([name, pipelineRtId]) => ({ name, address: { pipelineRtId } }))],
])('among %s', (_, pipelines: never[]) => {
  it('lets an rtId win over a name, in any letter case', () => {
    expect(findPipeline({ pipelines }, TWO.toUpperCase())).toBe(pipelines[1]);
    expect(requirePipeline(pipelines, TWO)).toBe(pipelines[1]);
  });

  it('does not choose between pipelines of one name', () => {
    expect(pipelinesNamed(pipelines, 'BILLING')).toEqual(pipelines.slice(0, 2));
    expect(() => requirePipeline(pipelines, 'Billing')).toThrow("Several pipelines are named 'Billing'");
  });

  it('suggests a name', () => {
    expect(() => requirePipeline(pipelines, 'Biling')).toThrow(
      "no pipeline 'Biling'. Did you mean 'Billing'?",
    );
  });
});
