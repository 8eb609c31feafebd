import { Module } from '@nestjs/common';
import { AnomalyDetectionNode } from './anomaly-detection.node';
import { LinearScalerNode } from './linear-scaler.node';
import { MathNode } from './math.node';
import { SumAggregationNode } from './sum-aggregation.node';

@Module({ providers: [AnomalyDetectionNode, LinearScalerNode, MathNode, SumAggregationNode] })
export class NumberNodesModule {}
