// The face of dataflow-host/testing. What is named here must keep working in later releases.
import 'reflect-metadata';

export { type NodeTest, type NodeTestResult, runNode } from './run-node';
