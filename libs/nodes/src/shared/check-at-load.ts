import { DataError } from '@dataflow-host/pipeline';

/** Lets `derive` refuse a pipeline at load, unless that stands outside any DataFlow and has no configurations. */
export function checkAtLoad(derive: () => unknown): void {
  try {
    derive();
  } catch (error) {
    if (!(error instanceof DataError && error.code === 'UNKNOWN_CONFIGURATION')) throw error;
  }
}
