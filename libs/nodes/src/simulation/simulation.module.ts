import { Module } from '@nestjs/common';
import { SimulationNode } from './simulation.node';

@Module({ providers: [SimulationNode] })
export class SimulationNodesModule {}
