import { TestEnvironment } from 'jest-environment-node';
import { cleanUp } from '../clean-up';

/** Stops what a test file has started, after the file's own afterAll hooks. */
export default class CleaningEnvironment extends TestEnvironment {
  override async teardown(): Promise<void> {
    await cleanUp(this.global);
    await super.teardown();
  }
}
