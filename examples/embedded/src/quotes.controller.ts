import { Controller, Get, Param } from '@nestjs/common';
import { Dataflows } from 'dataflow-host';

@Controller('quotes')
export class QuotesController {
  constructor(private readonly dataflows: Dataflows) {}

  @Get(':article')
  quote(@Param('article') article: string): Promise<unknown> {
    return this.dataflows.call('Quote', { body: { article } });
  }
}
