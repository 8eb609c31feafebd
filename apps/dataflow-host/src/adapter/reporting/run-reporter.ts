import { HandBackError } from '@dataflow-host/common';
import { describeFailure, type RunListener, secrets, type StartedRun } from '@dataflow-host/dataflow';
import { ExecutionStatus, FailureKind, TriggerType } from '@dataflow-host/octomesh';
import { isOutcomeUnknown, type Run } from '@dataflow-host/pipeline';
import { pipelineId } from '../adapter-settings';
import { DebugRecorder } from './debug-recorder';
import type { ReportBudget, ReportKind } from './report-budget';
import type { ReportQueue } from './report-queue';

const LONGEST_RESULT = 4 * 2 ** 20;

/** Turns runs into the calls that fill Studio's history and debugger. It only queues them, and so never waits. */
export class RunReporter {
  /** By pipeline, the runs that were not reported. */
  readonly leftOut = new Map<string, number>();
  /** The reported runs that are under way, by id. */
  private readonly open = new Map<string, Run>();
  /** The id of a reported run that was interrupted. */
  private readonly interrupted = new WeakMap<StartedRun['request'], string>();

  constructor(
    private readonly queue: ReportQueue,
    private readonly budget: ReportBudget,
    private readonly isDebugged: (pipelineRtId: string) => boolean,
  ) {}

  /** The executions whose end the controller has yet to get from this replica. */
  get unfinished(): string[] {
    const ends = this.queue.calls.flatMap((call) =>
      call[0] === 'ReportExecutionEndAsync' ? call[1].executionId : [],
    );
    return [...this.open.keys(), ...ends];
  }

  readonly listener: RunListener = (started) => {
    const { definition, request, run } = started;
    const rtId = definition.address.pipelineRtId;
    const isManual = request.onStart !== undefined && this.queue.hasRoom();
    const isRecorded = isManual
      ? run.isDryRun || this.isDebugged(rtId)
      : this.isDebugged(rtId) && this.queue.hasRoomForPoints(false) && this.admits(rtId, 'debugged');
    if (isManual || isRecorded || this.isRestart(started) || this.admits(rtId, 'ordinary')) {
      const recorder = isRecorded ? (run.debugger = new DebugRecorder()) : undefined;
      this.reportStart(started);
      return (failure) => this.reportEnd(started, failure, recorder);
    }
    return (failure) => {
      if (failure instanceof HandBackError) return;
      if (!failure || !this.admits(rtId, 'failed'))
        return void this.leftOut.set(rtId, (this.leftOut.get(rtId) ?? 0) + 1);
      this.reportStart(started);
      this.reportEnd(started, failure);
    };
  };

  /** A run that a deployment makes begin again keeps its id. That happens before or after its first attempt has ended. */
  private isRestart({ request, run: { knownId } }: StartedRun): boolean {
    return knownId !== undefined && (this.open.has(knownId) || this.interrupted.get(request) === knownId);
  }

  private admits(rtId: string, kind: ReportKind): boolean {
    return this.queue.hasRoom(kind === 'ordinary') && this.budget.take(rtId, kind);
  }

  private reportStart(started: StartedRun): void {
    const { definition, request, run } = started;
    const isRestart = this.isRestart(started);
    this.open.set(run.id, run);
    if (isRestart) return;
    this.queue.add([
      'ReportExecutionStartAsync',
      {
        executionId: run.id,
        pipelineRtEntityId: pipelineId(definition.address.pipelineRtId),
        triggerType: triggerTypeOf(request),
        startedAt: new Date(Date.now() - (performance.now() - run.startedAt)).toISOString(),
      },
    ]);
  }

  private reportEnd(
    { definition, request, run }: StartedRun,
    failure: unknown,
    recorder?: DebugRecorder,
  ): void {
    const executionId = run.id;
    if (this.open.get(executionId) !== run) return;
    const end = {
      executionId,
      status: statusOf(failure),
      completedAt: new Date().toISOString(),
      durationMs: Math.round(performance.now() - run.startedAt),
      errorMessage: failure ? describeFailure(failure) : undefined,
      failureKind: isOutcomeUnknown(failure) ? FailureKind.OutcomeUnknown : undefined,
      outputData: run.executionResult && secrets.excerpt(run.executionResult, LONGEST_RESULT).text,
    };
    const pipeline = pipelineId(definition.address.pipelineRtId);
    if (recorder && this.queue.hasRoomForPoints(request.onStart !== undefined))
      for (const point of recorder.points(failure))
        this.queue.add(['SendDebugDataAsync', pipeline, executionId, point]);
    this.queue.add(['ReportExecutionEndAsync', end]);
    this.open.delete(executionId);
    if (end.status === ExecutionStatus.Cancelled) this.interrupted.set(request, executionId);
  }
}

function triggerTypeOf({ onStart, hasNoSource }: StartedRun['request']): TriggerType {
  if (onStart) return TriggerType.Manual;
  return hasNoSource ? TriggerType.Scheduled : TriggerType.Event;
}

function statusOf(failure: unknown): ExecutionStatus {
  if (!failure) return ExecutionStatus.Completed;
  // Not `Interrupted`, which tells the controller that the outcome is still to come.
  return failure instanceof HandBackError ? ExecutionStatus.Cancelled : ExecutionStatus.Failed;
}
