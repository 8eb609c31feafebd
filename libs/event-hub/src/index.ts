export * from './coordination';
export * from './create-event-hub';
export { CommandTimeoutError, HandBackError, MessageTooLargeError } from './errors';
export * from './event-hub';
export * from './hub-options';
export { flushFolder } from './in-process/durable-file';
export { pipelinesInStateFolder } from './in-process/file-set-aside.store';
export * from './messages';
export * from './set-aside';
