export * from './connector';
export * from './in-order';
export * from './record-sink';
export * from './until-aborted';
export { BATCHES_IN_FLIGHT, LARGEST_BATCH_BYTES } from './batcher';
export * from './record-reader';
export * from './record-source';
export * from './run-window';
export * from './pending-record';
