export { isSecretName, secretsOfDataflow, secretsWithin } from './find-secrets';
export * from './latency-histogram';
export * from './run-history';
export * from './secret-mask';
export * from './secret-tracker';
export * from './secrets';
export * from './tracing';
export * from './trial-run';
