export * from './composite-types';
export * from './scalar-types';
