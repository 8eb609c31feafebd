import { DataError, type OptionType } from '@dataflow-host/pipeline';

/** For configurations, where `${NAME:-}` gives empty text when the variable is not set. */
export function unlessEmpty<T>(type: OptionType<T>): OptionType<T | undefined> {
  return {
    form: type.form,
    read: (yaml, context) => (yaml.kind === 'scalar' && !yaml.text ? undefined : type.read(yaml, context)),
  };
}

/** Lets `derive` refuse a pipeline at load, unless that stands outside any DataFlow and has no configurations. */
export function checkAtLoad(derive: () => unknown): void {
  try {
    derive();
  } catch (error) {
    if (!(error instanceof DataError && error.code === 'UNKNOWN_CONFIGURATION')) throw error;
  }
}
