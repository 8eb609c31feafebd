export * from './hosting/trigger';
export * from './definition/dataflow-definition';
