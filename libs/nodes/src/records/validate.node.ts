import { messageOf } from '@dataflow-host/common';
import {
  type Json,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Run,
  type Step,
  type Transformation,
  types,
  type Yaml,
  yamlToJson,
} from '@dataflow-host/pipeline';
import { compileRule } from './field-rule';
import { field, fieldPath } from './field-option';
import { type RecordFailure } from './record-batch';
import { recordStep } from './record-step';
import { RecordOptions } from './record.options';
import { absenceOf, type Check, validateColumns } from './validate-columns';

class ValidateOptions extends RecordOptions {
  @Option(
    types.listOf(field),
    'Fields that may not be missing, null or blank. Each is a name, or a path that begins with `$`.',
  )
  required: Path[] = [];

  @Option(types.mapOf(types.rawYaml), 'A JSON Schema for each field, applied where the field is present.')
  rules?: Map<string, Yaml>;
}

@PipelineNode({
  type: 'Validate@1',
  summary:
    'Checks each record for required fields and against rules in JSON Schema. ' +
    'A record that fails leaves the array, with all its faults in one message.',
  options: ValidateOptions,
  hostOnly: true,
  countsRecords: true,
})
export class ValidateNode implements Transformation<ValidateOptions> {
  compile(options: ValidateOptions, scope: NodeScope<ValidateOptions>): Step {
    const { required, rules = new Map<string, Yaml>() } = options;
    if (required.length + rules.size === 0) throw new Error("set 'required', 'rules' or both");
    const checks: Check[] = [];
    for (const [name, yaml] of rules) {
      try {
        checks.push({ path: fieldPath(name), rule: compileRule(name, yamlToJson(yaml, 'typed')) });
      } catch (error) {
        scope.error(`The rule for '${name}': ${messageOf(error)}`, yaml.place);
      }
    }
    const overTable = validateColumns(required, checks);
    return recordStep(options, scope.node, (batch) =>
      batch.forEach(batch.takeShortcut(overTable)?.doubtful, 1, (index) => {
        const failure = faultsOf(batch.array.at(index)!, required, checks, batch.run);
        if (failure) batch.fail(index, failure);
      }),
    );
  }
}

function faultsOf(record: Json, required: Path[], checks: Check[], run: Run): RecordFailure | undefined {
  let faults: string[] | undefined;
  // By index: here, iterators would be most of the garbage that a record makes.
  for (let i = 0; i < required.length; i++) {
    const path = required[i]!;
    const absence = absenceOf(path.first(record));
    if (absence) (faults ??= []).push(`${path.text} is required, but is ${absence}`);
  }
  const code = faults ? 'REQUIRED_FIELD_MISSING' : 'RULE_VIOLATED';
  for (let i = 0; i < checks.length; i++) {
    const { path, rule } = checks[i]!;
    const value = path.first(record);
    const fault = value === undefined ? undefined : rule(value, run);
    if (fault) (faults ??= []).push(fault);
  }
  return faults && { code, message: faults.join('; ') };
}
