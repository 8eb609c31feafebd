/** The runs of one pipeline that are still in their nodes, in the order in which they began. */
export class RunOrder {
  last?: Turn;

  /** @param isOfBatches The runs are batches of one stream of records, such as a file. */
  constructor(readonly isOfBatches: boolean) {}
}

/** A run's place in that order. A run passes a point only after its predecessor, so it watches no other. */
export class Turn {
  private earlier?: Turn;
  private later?: Turn;
  private passed?: Set<object>;
  private waiting?: { readonly point: object; readonly admit: () => void }[];

  constructor(readonly order: RunOrder) {
    this.earlier = order.last;
    if (this.earlier) this.earlier.later = this;
    order.last = this;
  }

  get isWaiting(): boolean {
    return !!this.waiting?.length;
  }

  /** Returns a promise only if an earlier run may still come to `point`. */
  reach(point: object): Promise<void> | undefined {
    if (this.isFree(point)) return undefined;
    return new Promise((admit) => (this.waiting ??= []).push({ point, admit }));
  }

  pass(point: object): void {
    (this.passed ??= new Set()).add(point);
    this.later?.admitWaiting();
  }

  /** From now on the run waits for no other, and none waits for it. */
  leave(): void {
    const { earlier, later, order } = this;
    this.earlier = this.later = undefined;
    if (earlier) earlier.later = later;
    if (later) later.earlier = earlier;
    if (order.last === this) order.last = earlier;
    this.admitWaiting();
    later?.admitWaiting();
  }

  private isFree(point: object): boolean {
    return !this.earlier || this.earlier.passed?.has(point) === true;
  }

  private admitWaiting(): void {
    this.waiting &&= this.waiting.filter(({ point, admit }) => !this.isFree(point) || admit());
  }
}
