import type { Command, Option } from 'commander';
import { code, link, page, table } from './markdown';

/** By the part after `OCTO_ADAPTER__`. */
export const ADAPTER_VARIABLES = {
  BROKERHOST: 'The broker, if neither `--broker` nor `--broker-url-file` is set. The default is `localhost`.',
  BROKERPORT: 'The default is 5672.',
  BROKERUSERNAME: 'The default is `guest`.',
  BROKERPASSWORD: 'The default is `guest`.',
  BROKERVIRTUALHOST: 'The default is `/`. A .NET adapter ignores this variable.',
  INSTANCEPREFIX: 'The default of `--instance-prefix`.',
  DEDICATEDTENANTID: 'The default of `--tenant`.',
  TENANTID: 'Its older name.',
  ADAPTERRTID: 'The default of `--adapter`.',
};
const HEADER = ['Flag', 'Variable', 'Default', 'Meaning'];
const VARIABLE_IN_HELP = / \(env: (\w+)\)$/;

const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
const sentence = (text: string): string => `${text[0].toUpperCase()}${text.slice(1)}.`;

export function settingsReference(program: Command): string {
  const commands = leavesOf(program);
  // Each flag is listed once, under the commands that have it in just that form.
  const users = new Map<string, string[]>();
  for (const command of commands) {
    for (const row of command.options.map((option) => JSON.stringify(rowOf(option))))
      users.set(row, [...(users.get(row) ?? []), nameOf(command)]);
  }
  const flagsOf = (group: string): string => {
    const rows = [...users].filter(([, names]) => names.join() === group).map(([row]) => JSON.parse(row));
    return rows.length > 0 ? table(HEADER, rows) : '';
  };
  const groups = new Set(
    [...users.values()].filter((names) => names.length > 1).map((names) => names.join()),
  );

  return page([
    '# Commands and settings',
    table(
      ['Command', 'Does'],
      commands.map((command) => [link(nameOf(command)), sentence(command.description())]),
    ),
    'Results go to stdout, logs and errors to stderr. The exit code is 0 if all is well, 1 if a run or a test failed, ' +
      'and 2 for bad usage or files that do not load.',
    'A flag wins over its variable, and an empty variable counts as unset. The variable of a flag without a value takes ' +
      `\`true\` or \`false\`. Each command also has its ${link('Shared flags', 'shared flags')}.`,
    ...commands.flatMap((command) => [
      `## ${nameOf(command)}`,
      `\`\`\`\n${program.name()} ${nameOf(command)} ${command.usage()}\n\`\`\``,
      command.registeredArguments
        .map((argument) => `- ${code(argument.name())}: ${argument.description}`)
        .join('\n'),
      flagsOf(nameOf(command)),
    ]),
    '## Shared flags',
    ...[...groups].flatMap((group) => [`For ${group.split(',').map(code).join(', ')}:`, flagsOf(group)]),
    '## Variables of a .NET adapter',
    'These are read in any letter case. Flags and `DATAFLOW_*` variables win over them. ' +
      '[Deploying from OctoMesh Studio](studio.md#with-the-variables-of-a-net-adapter) lists those for the controller.',
    table(
      ['Variable', 'Meaning'],
      Object.entries(ADAPTER_VARIABLES).map(([name, meaning]) => [code(`OCTO_ADAPTER__${name}`), meaning]),
    ),
  ]);
}

function rowOf({ flags, envVar, description, defaultValue, argChoices }: Option): string[] {
  const variable = envVar ?? VARIABLE_IN_HELP.exec(description)?.[1];
  const choices = argChoices ? ` One of ${argChoices.map(code).join(', ')}.` : '';
  return [
    code(flags),
    variable ? code(variable) : '',
    defaultValue === undefined ? '' : code(defaultValue),
    description.replace(VARIABLE_IN_HELP, '').replace(/<[^>]*>/g, code) + (choices && `.${choices}`),
  ];
}
