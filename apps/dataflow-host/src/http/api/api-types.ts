// The inspection API's shapes. Each is a JSON Schema for the OpenAPI document, and the type of the same name
// for the controllers and the console. Import them with `import type`, so that no start waits for TypeBox.
export { ApiError, DocumentText, NodeName, RecordCounts, Rejection } from './schemas/common.schema';
export * from './schemas/history.schema';
export * from './schemas/overview.schema';
export * from './schemas/pipeline.schema';
export * from './schemas/set-aside.schema';
export * from './schemas/trial.schema';
