import { Module } from '@nestjs/common';
import { LinearScalerNode } from './linear-scaler.node';
import { MathNode } from './math.node';
import { SumAggregationNode } from './sum-aggregation.node';

@Module({ providers: [LinearScalerNode, MathNode, SumAggregationNode] })
export class NumberNodesModule {}
