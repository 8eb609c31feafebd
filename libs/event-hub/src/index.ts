export * from './coordination';
export * from './errors';
export * from './event-hub';
export * from './hub-options';
export * from './messages';
export * from './set-aside';
