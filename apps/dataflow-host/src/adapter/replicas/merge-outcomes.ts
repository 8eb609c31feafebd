import type { Poll } from '@dataflow-host/event-hub';
import { type DeploymentError, type DeploymentResult, ErrorCategory } from '@dataflow-host/octomesh';
import { type Deployment, failureOfAll } from '../deployment/deployer';
import { missingFrom, type Progress } from './adapter-topics';

/** Whether every replica that goes on has applied the deployment. */
export function isAppliedEverywhere(poll: Poll<Progress>, { version }: Deployment): boolean {
  return (
    missingFrom(poll) === 0 &&
    poll.answers.every(({ answer }) => answer.isStopping || answer.outcome?.version === version)
  );
}

/** One result for the controller. An error that only some replicas have names them. */
export function mergeOutcomes(poll: Poll<Progress>, deployment: Deployment): DeploymentResult {
  const staying = poll.answers.filter(({ answer }) => !answer.isStopping);
  const done = staying.filter(({ answer }) => answer.outcome?.version === deployment.version);
  if (done.length === 0) {
    const reason =
      staying.length === 0 ? 'The adapter is stopping' : 'The adapter has not applied the deployment in time';
    return { isSuccess: false, errorMessages: failureOfAll(deployment.configuration, reason) };
  }

  const distinct = new Map<string, { error: DeploymentError; replicas: string[] }>();
  for (const { replica, answer } of done) {
    for (const error of answer.outcome!.errors) {
      const key = JSON.stringify(error);
      distinct.set(key, { error, replicas: [...(distinct.get(key)?.replicas ?? []), replica.name] });
    }
  }
  const errorMessages = [...distinct.values()].map(({ error, replicas }) =>
    replicas.length === done.length
      ? error
      : { ...error, errorMessage: `On ${replicas.join(', ')}: ${error.errorMessage}` },
  );
  const late = staying.length - done.length + missingFrom(poll);
  if (late > 0) {
    const errorMessage = `${late} of ${late + done.length} replicas have not applied the deployment in time`;
    errorMessages.push({ errorCategory: ErrorCategory.Initialization, errorMessage });
  }
  return { isSuccess: errorMessages.length === 0, errorMessages };
}
