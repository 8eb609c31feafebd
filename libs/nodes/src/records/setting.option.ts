import { type OptionType, textOf } from '@dataflow-host/pipeline';

/** A member of a configuration, for which the empty text that `${NAME:-}` leaves means unset. */
export function setting<T>(type: OptionType<T>): OptionType<T | undefined> {
  return {
    form: type.form,
    read: (yaml, context) => (textOf(yaml) === '' ? undefined : type.read(yaml, context)),
  };
}
