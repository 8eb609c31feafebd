import type { Poll, Replica } from '@dataflow-host/event-hub';
import {
  type ControllerClient,
  type ExecutionEnd,
  ExecutionStatus,
  type HubCall,
} from '@dataflow-host/octomesh';
import { type AdapterGroup, ANSWER_MS, missingFrom } from './adapter-topics';

/** Keeps Studio's history from showing a run as under way, or as interrupted, when it is not. */
export class ExecutionLedger {
  /** The replica of each execution that the controller takes for running. */
  private readonly owners = new Map<string, string>();
  private hasFailedOrphans = false;

  constructor(
    private readonly client: ControllerClient,
    private readonly group: AdapterGroup,
  ) {}

  note(call: HubCall, from: Replica): void {
    if (call[0] === 'ReportExecutionStartAsync') this.owners.set(call[1].executionId, from.id);
    else if (call[0] === 'ReportExecutionEndAsync') this.owners.delete(call[1].executionId);
  }

  /** After a registration: the controller has marked all that was running as interrupted. */
  async settleInterrupted(): Promise<void> {
    const { client } = this;
    const interrupted = await client.call('GetInterruptedExecutionIdsAsync');
    const poll = await this.group.askAll('unfinishedExecutions', null, ANSWER_MS);
    const { answers } = poll;
    const isComplete = missingFrom(poll) === 0;
    for (const executionId of interrupted) {
      const owner = answers.find(({ answer }) => answer.includes(executionId))?.replica;
      if (owner) this.owners.set(executionId, owner.id);
      // It may belong to a replica that has not answered.
      else if (!isComplete) continue;
      const end = owner ? endOf(executionId, ExecutionStatus.Running) : lost(executionId);
      await client.call('ReportInterruptedExecutionResultAsync', end);
    }
    if (this.hasFailedOrphans || !isComplete) return;
    const [oldestStart] = answers.map(({ replica }) => replica.startedAt).sort();
    await client.call('FailOrphanedExecutionsAsync', oldestStart!);
    this.hasFailedOrphans = true;
  }

  /** The ends for the runs of replicas that have gone, which the controller cannot notice. */
  abandoned({ answers, unanswered }: Poll<unknown>): HubCall[] {
    if (unanswered !== 0) return [];
    const present = new Set(answers.map(({ replica }) => replica.id));
    return [...this.owners].flatMap(([executionId, owner]): HubCall[] =>
      !present.has(owner) && this.owners.delete(executionId)
        ? [['ReportExecutionEndAsync', lost(executionId)]]
        : [],
    );
  }
}

function endOf(executionId: string, status: ExecutionStatus): ExecutionEnd {
  return { executionId, status, completedAt: new Date().toISOString(), durationMs: 0 };
}

function lost(executionId: string): ExecutionEnd {
  const errorMessage = 'The process that ran it ended before it could report the outcome';
  return { ...endOf(executionId, ExecutionStatus.Failed), errorMessage };
}
