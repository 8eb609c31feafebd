import { type HostSettings, UsageError } from '@dataflow-host/dataflow';
import { hasOutbox } from '@dataflow-host/event-hub';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { flag, wholeNumber } from './flag';

export interface OutboxFlags {
  outbox?: boolean;
  outboxMegabytes: number;
}

export function withOutboxFlags(command: Command): Command {
  return command
    .addOption(
      flag('--outbox', 'confirm a send once it is in the state folder, and work while the broker is away'),
    )
    .addOption(
      flag('--outbox-megabytes <n>', 'how much the outbox holds before sources are held back')
        .argParser(wholeNumber(1))
        .default(2048),
    );
}

export function withOutbox(settings: HostSettings, { outbox, outboxMegabytes }: OutboxFlags): HostSettings {
  if (outbox && !settings.broker) throw new UsageError('--outbox needs --broker, which it sends on to');
  if (outbox) return { ...settings, outboxBytes: outboxMegabytes * 2 ** 20 };
  if (hasOutbox(settings.stateDir))
    new Logger('Outbox').warn(`Messages may wait in ${settings.stateDir}. They are sent only with --outbox`);
  return settings;
}
