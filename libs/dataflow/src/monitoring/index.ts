export * from './figures-cache';
export * from './latency-histogram';
export * from './log-fields';
export * from './run-history';
export * from './secrets';
export * from './tracing';
export * from './trial-run';
