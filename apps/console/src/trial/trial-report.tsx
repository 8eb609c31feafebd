import type { DocumentText, TrialResult } from '@host-api';
import { useState } from 'preact/hooks';
import { DocumentView } from '../ui/document-view';
import { Entry } from '../ui/entry';
import { count, duration, nodeLabel, number } from '../ui/format';
import { Failure } from '../ui/notices';

export interface Trial {
  input: DocumentText;
  result: TrialResult;
}

export function TrialReport({ input, result }: Trial) {
  const { steps, omittedSteps, output, error, failedStep, rejected, omittedRejections, notMade } = result;
  const [open, setOpen] = useState<string | undefined>(error ? `step ${failedStep}` : 'output');
  const entry = (key: string) => ({
    key,
    isOpen: open === key,
    onToggle: () => setOpen(open === key ? undefined : key),
  });
  const noteOf = ({ node, error, durationMs }: (typeof steps)[number]) => {
    if (error) return 'failed';
    return notMade.some((left) => left.node.id === node.id) ? 'not made' : duration(durationMs);
  };
  return (
    <>
      <Failure message={error} />
      <Verdict {...result} />
      <ul class="entries">
        {notMade.map(({ node, count: times, first }) => (
          <Entry
            {...entry(`not made ${node.id}`)}
            when="Not made"
            title={nodeLabel(node)}
            note={times > 1 ? `${number(times)} times` : undefined}
          >
            <DocumentView document={first} />
          </Entry>
        ))}
        {steps.map((step, index) => (
          <Entry {...entry(`step ${index}`)} when="After" title={nodeLabel(step.node)} note={noteOf(step)}>
            {step.error && <p class="bad toned">{step.error}</p>}
            <DocumentView document={step.document} before={step.before ?? steps[index - 1]?.document} />
          </Entry>
        ))}
        {rejected.map(({ message, node, record }, index) => (
          <Entry
            {...entry(`rejected ${index}`)}
            when="Rejected"
            title={node ? `${nodeLabel(node)} · ${message}` : message}
          >
            <p class="bad toned">{message}</p>
            <DocumentView document={record} />
          </Entry>
        ))}
        {output && (
          <Entry {...entry('output')} when="Result" title="The final document">
            <DocumentView document={output} before={input} />
          </Entry>
        )}
      </ul>
      {omittedSteps > 0 && <p class="hint">{count(omittedSteps, 'more step')} of inner nodes not shown.</p>}
      {omittedRejections > 0 && (
        <p class="hint">{count(omittedRejections, 'more rejected record')} not shown.</p>
      )}
    </>
  );
}

/** Green only if the trial did all that a real run would, and every record came through. */
function Verdict({ error, rejected, omittedRejections, discarded, notMade, durationMs }: TrialResult) {
  const rejections = rejected.length + omittedRejections;
  const caveats = [
    ...(rejections > 0 ? [`${count(rejections, 'rejected record')}.`] : []),
    ...discarded.map(
      ({ node, count: amount }) => `${count(amount, 'record')} discarded by ${nodeLabel(node)}.`,
    ),
    ...notMade.map(({ node }) => `Not made: ${nodeLabel(node)}.`),
  ];
  if (error && caveats.length === 0) return null;
  let headline = `Finished in ${duration(durationMs)}.`;
  if (error)
    headline =
      notMade.length > 0 ? 'It may have failed only for lack of what was not made.' : 'Before it failed:';
  else if (notMade.length > 0)
    headline = 'Ran to the end without its sends, calls and writes. A real run may fail at them.';
  return (
    <div class={caveats.length > 0 ? 'notice warning' : 'notice good'} role="status">
      <b>{headline}</b>
      {caveats.map((caveat) => (
        <p>{caveat}</p>
      ))}
    </div>
  );
}
