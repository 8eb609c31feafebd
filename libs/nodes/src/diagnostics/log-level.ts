import { type NodeInfo, Run, types } from '@dataflow-host/pipeline';

const METHODS = { Debug: 'debug', Information: 'log', Warning: 'warn', Error: 'error' } as const;

export type LogLevel = keyof typeof METHODS;

export const logLevel = types.choice(Object.keys(METHODS) as LogLevel[]);

export function logAt(level: LogLevel, node: NodeInfo, message: string): void {
  Run.active?.debugger?.logged(level, message);
  node.logger[METHODS[level]](`${node.label}: ${message}`);
}
