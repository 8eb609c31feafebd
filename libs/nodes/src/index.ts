export * from './nodes.module';
export { secretMatcher } from './shared/secret-matcher';
export * from './web-trigger';
