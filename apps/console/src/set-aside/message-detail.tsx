import type { PipelineView, SetAsideView } from '@host-api';
import { useState } from 'preact/hooks';
import { openTrial } from '../trial/trial-input';
import { ActionButton } from '../ui/action-button';
import { DocumentView, readable } from '../ui/document-view';
import { Facts } from '../ui/facts';
import { download, type Outcome, purge, readWhole, replayMended } from './set-aside-actions';

/** The other kinds carry no document that a pipeline would run. */
const MENDABLE: readonly SetAsideView['kind'][] = ['event', 'command', 'execute', 'run', 'records'];

interface DetailProps {
  pipeline: PipelineView;
  message: SetAsideView;
  isBusy: boolean;
  read: (work: () => Promise<Outcome | undefined>) => void;
  change: (work: () => Promise<Outcome>) => void;
}

export function MessageDetail({
  pipeline,
  message: { id, kind, reason, place, value },
  isBusy,
  read,
  change,
}: DetailProps) {
  const [draft, setDraft] = useState<{ text: string; isMasked: boolean }>();
  const withInput = (use: (input: { text: string; isMasked: boolean }) => void) =>
    read(async () => {
      const { value, input = value, isMasked } = await readWhole(pipeline.id, id);
      return void use({ text: readable({ text: input, isTruncated: false }), isMasked });
    });
  const send = async ({ text, isMasked }: NonNullable<typeof draft>) => {
    if (isMasked && text.includes('***'))
      throw new Error('The message holds a secret, which shows as ***. Put its real value back first.');
    return replayMended(pipeline.id, id, { input: text });
  };
  return (
    <>
      <div>
        <Facts facts={{ Cause: reason, 'Kept in': place, Id: id }} />
        <div class="buttons">
          {MENDABLE.includes(kind) && !draft && (
            <ActionButton isBusy={isBusy} onPress={() => withInput(setDraft)}>
              Mend
            </ActionButton>
          )}
          {pipeline.placement === 'here' && (
            <ActionButton
              isBusy={isBusy}
              onPress={() =>
                draft
                  ? openTrial(pipeline.id, draft.text)
                  : withInput(({ text }) => openTrial(pipeline.id, text))
              }
            >
              Use as input for a trial run
            </ActionButton>
          )}
          <ActionButton isBusy={isBusy} onPress={() => read(() => download(pipeline.id, id))}>
            Download
          </ActionButton>
          <ActionButton
            kind="danger"
            isBusy={isBusy}
            question="Delete this message for good?"
            onPress={() => change(() => purge(pipeline.id, { ids: [id] }))}
          >
            Purge
          </ActionButton>
        </div>
      </div>
      {draft ? (
        <div class="mend">
          <label>
            Mended content as JSON
            <textarea
              rows={12}
              spellcheck={false}
              value={draft.text}
              onInput={({ currentTarget }) => setDraft({ ...draft, text: currentTarget.value })}
            />
          </label>
          <div class="buttons">
            <ActionButton kind="primary" isBusy={isBusy} onPress={() => change(() => send(draft))}>
              Replay mended
            </ActionButton>
            <button onClick={() => setDraft(undefined)}>Cancel</button>
          </div>
        </div>
      ) : (
        <div>
          <DocumentView document={value} />
        </div>
      )}
    </>
  );
}
