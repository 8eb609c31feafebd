import type { Command } from 'commander';
import { addPlugin } from './application';
import { commaList, flag } from './flag';

/** Lets a command's pipelines use the nodes of plugins. */
export function withPluginFlag(command: Command): Command {
  return command
    .addOption(
      flag('--plugin <module>', 'a file or package with nodes of your own; may be repeated').argParser(
        commaList,
      ),
    )
    .hook('preAction', async () => {
      for (const name of command.opts<{ plugin?: string[] }>().plugin ?? []) {
        const { loadPlugin } = await import('../plugins/load-plugin');
        addPlugin(await loadPlugin(name));
      }
    });
}
