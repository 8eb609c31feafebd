import { Max, Min } from 'class-validator';
import {
  compileWriter,
  DataError,
  describeJson,
  fromPlain,
  Option,
  PathTargetOptions,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from 'dataflow-host';
import { PricesService } from './prices.service';

class LookUpPriceOptions extends PathTargetOptions {
  @Option(types.integer, 'What is taken off the list price.')
  @Min(0)
  @Max(100)
  discountPercent = 0;
}

@PipelineNode({
  type: 'LookUpPrice@1',
  summary: 'Looks up the price of an article.',
  options: LookUpPriceOptions,
  hostOnly: true,
})
export class LookUpPriceNode implements Transformation<LookUpPriceOptions> {
  constructor(private readonly prices: PricesService) {}

  compile(options: LookUpPriceOptions): Step {
    const write = compileWriter(options);
    return async (context) => {
      const article = context.read(options.path);
      const cents = typeof article === 'string' ? await this.prices.centsFor(article) : undefined;
      if (cents === undefined)
        throw new DataError('UNKNOWN_ARTICLE', `No price for ${describeJson(article)}`);
      write(context, fromPlain({ cents: Math.round((cents * (100 - options.discountPercent)) / 100) }));
    };
  }
}
