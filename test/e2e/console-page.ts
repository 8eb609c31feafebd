import { chromium, type Locator, type Page } from 'playwright-core';
import { eventually, onCleanUp, requireProgram } from '../support';

/** The console in real Chromium, read by roles and names as a screen reader would. */
class ConsolePage {
  /** Uncaught errors, and what the Content-Security-Policy blocked. */
  readonly faults: string[] = [];
  readonly origins = new Set<string>();

  constructor(readonly page: Page) {
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on(
      'console',
      (line) => /Content.Security.Policy/i.test(line.text()) && this.faults.push(line.text()),
    );
    page.on('request', (request) => this.origins.add(new URL(request.url()).origin));
  }

  card(name: string): Locator {
    return this.region('Pipelines')
      .getByRole('link')
      .filter({ has: this.page.getByRole('heading', { name, exact: true }) });
  }

  region(name: string): Locator {
    return this.page.getByRole('region', { name, exact: true });
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  async openTab(pipeline: string, tab: string): Promise<void> {
    await this.card(pipeline).click();
    await this.region(pipeline).getByRole('navigation').getByRole('link', { name: tab }).click();
  }

  /** Waits until the figures in `place` read as `expected`. */
  async expectFigures(place: Locator, expected: string): Promise<void> {
    await eventually(async () =>
      expect((await place.locator('dd').allTextContents()).join(' / ')).toBe(expected),
    );
  }

  async expectInView(place: Locator): Promise<void> {
    await eventually(async () => {
      const { y, height } = (await place.boundingBox())!;
      expect(y >= 0 && y + height <= this.page.viewportSize()!.height).toBe(true);
    });
  }

  /** Answers the next question of the page, and gives its text. */
  answer(isYes: boolean): Promise<string> {
    return new Promise((resolve) =>
      this.page.once(
        'dialog',
        (dialog) => void (isYes ? dialog.accept() : dialog.dismiss()).then(() => resolve(dialog.message())),
      ),
    );
  }

  async expectText(place: Locator, expected: string | RegExp): Promise<void> {
    await eventually(async () => expect(await place.innerText()).toMatch(expected));
  }
}

export async function startBrowser(): Promise<ConsolePage> {
  const browser = await chromium.launch({
    executablePath: await requireProgram('chromium'),
    args: ['--disable-quic'],
  });
  onCleanUp(() => browser.close());
  return new ConsolePage(await browser.newPage({ viewport: { width: 1280, height: 900 } }));
}
