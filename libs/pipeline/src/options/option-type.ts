import type { Step } from '../run/step';
import type { Problems } from '../yaml/problems';
import type { Yaml } from '../yaml/yaml-tree';
import type { OptionsClass } from './option.decorator';

export interface ReadContext {
  readonly problems: Problems;
  /** Keys match in any letter case and unknown ones pass, as in OctoMesh's configuration entities. */
  readonly isLenient?: boolean;
  /** Present while a pipeline is read. */
  readonly compileBody?: (yaml: Yaml) => Step;
}

/** What an option holds, for the JSON Schema and the node reference. */
export type OptionForm =
  | {
      readonly kind: 'text' | 'integer' | 'number' | 'boolean' | 'duration' | 'path' | 'any';
      /** A regular expression that every accepted text matches. */
      readonly pattern?: string;
    }
  | { readonly kind: 'triggers' | 'transformations' | 'pipeline' }
  | { readonly kind: 'choice'; readonly members: readonly string[]; readonly aliases: readonly string[] }
  | { readonly kind: 'list' | 'map'; readonly of: OptionForm }
  | { readonly kind: 'options'; readonly of: OptionsClass };

export interface OptionType<T> {
  readonly form: OptionForm;
  /** What a written null gives where the option has a default, as on .NET. Otherwise null means unset. */
  readonly zero?: T;
  /** A written null goes to `read` as any other value does. */
  readonly readsNull?: boolean;
  /** Throws an error whose message completes "Option 'x': …", or reports to `context.problems` itself. */
  read(yaml: Yaml, context: ReadContext): T;
}
