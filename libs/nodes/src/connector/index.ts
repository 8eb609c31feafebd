export * from './connector';
export * from './in-order';
export * from './record-sink';
export * from './until-aborted';
