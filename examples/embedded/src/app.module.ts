import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { RouterModule } from '@nestjs/core';
import {
  DataflowApiModule,
  DataflowConsoleModule,
  DataflowHealthModule,
  DataflowMetricsModule,
  DataflowModule,
} from 'dataflow-host';
import { LookUpPriceNode } from './look-up-price.node';
import { PricesService } from './prices.service';
import { QuotesController } from './quotes.controller';

@Module({
  imports: [
    DataflowModule.forRoot({
      paths: [join(__dirname, '../dataflow')],
      broker: process.env.BROKER_URL,
      token: process.env.TOKEN,
    }),
    DataflowHealthModule,
    DataflowMetricsModule,
    // The console is at /ops/, and asks for the token.
    DataflowApiModule,
    DataflowConsoleModule,
    RouterModule.register([{ path: 'ops', children: [DataflowApiModule, DataflowConsoleModule] }]),
  ],
  providers: [PricesService, LookUpPriceNode],
  controllers: [QuotesController],
})
export class AppModule {}
