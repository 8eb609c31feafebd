export * from './nodes.module';
