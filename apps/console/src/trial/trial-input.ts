import { reveal } from '../ui/route';

/** By pipeline id. It outlasts the form, so that Back and the other tabs lose nothing. */
export const trialInputs = new Map<string, string>();

export function openTrial(pipeline: string, input: string): void {
  trialInputs.set(pipeline, input);
  reveal({ pipeline, tab: 'trial' });
}
