import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { DataflowModule } from 'dataflow-host';
import { LookUpPriceNode } from './look-up-price.node';
import { PricesService } from './prices.service';
import { QuotesController } from './quotes.controller';

@Module({
  imports: [
    DataflowModule.forRoot({ paths: [join(__dirname, '../dataflow')], broker: process.env.BROKER_URL }),
  ],
  providers: [PricesService, LookUpPriceNode],
  controllers: [QuotesController],
})
export class AppModule {}
