import { TestEnvironment } from 'jest-environment-node';
import { cleanUp } from '../clean-up';

/** Stops what a test file has started, after the file's own afterAll hooks. */
export default class CleaningEnvironment extends TestEnvironment {
  private readonly steps = [];

  override async setup(): Promise<void> {
    await super.setup();
    // A sandbox inherits the outer globals, and the outer list holds the shared broker.
    this.global.cleanUpSteps = this.steps;
  }

  override async teardown(): Promise<void> {
    await cleanUp(this.steps);
    await super.teardown();
  }
}
