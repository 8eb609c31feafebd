export * from './nodes.module';
export { secretMatcher } from './shared/secret-matcher';
export { dueTimes, FromScheduleOptions } from './timers/from-schedule.node';
export * from './web-trigger';
export * from './repository';
export { VALUE_TYPES } from './values';
export * from './connector';
export { RecordOptions } from './records/record.options';
