import { pause } from '@dataflow-host/common';

/** Lets a loop sleep until its time is up or there is news. News that came meanwhile ends the next sleep at once. */
export class Wakeup {
  private news = new AbortController();

  notify(): void {
    if (!this.news.signal.aborted) this.news.abort(null);
  }

  async sleep(ms: number): Promise<void> {
    await pause(ms, this.news.signal);
    this.news = new AbortController();
  }
}
