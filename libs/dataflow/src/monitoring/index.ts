export * from './latency-histogram';
export * from './run-history';
export * from './secrets';
export * from './tracing';
export * from './trial-run';
