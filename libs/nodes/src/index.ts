export * from './nodes.module';
export * from './web-trigger';
