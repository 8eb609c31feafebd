export { Fleet } from './fleet';
export type { FleetStatus, PipelineShares, ReplicaStatus } from './fleet-status';
export { FleetView } from './fleet-view';
export { reportNodes } from './report-pipeline';
export { StatisticsCache } from './statistics-cache';
