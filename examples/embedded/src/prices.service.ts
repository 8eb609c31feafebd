import { Injectable } from '@nestjs/common';

/** Stands for any service of your app. */
@Injectable()
export class PricesService {
  private readonly cents = new Map([
    ['M8', 20],
    ['M10', 50],
  ]);

  async centsFor(article: string): Promise<number | undefined> {
    return this.cents.get(article);
  }
}
