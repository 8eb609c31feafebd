import { availableParallelism } from 'node:os';

const common = {
  testEnvironment: '<rootDir>/test/support/jest/environment.ts',
  transform: { '\\.ts$': '@swc/jest' },
  moduleNameMapper: { '^@dataflow-host/(.*)$': '<rootDir>/libs/$1/src' },
  modulePathIgnorePatterns: ['<rootDir>/dist'],
};

export default {
  testTimeout: 60_000,
  // The system tests mostly wait for servers, so two files at once pay even on two cores.
  maxWorkers: Math.max(2, availableParallelism() - 1),
  projects: [
    { ...common, displayName: 'unit', testMatch: ['<rootDir>/{apps,libs,test}/**/*.spec.ts'] },
    {
      ...common,
      displayName: 'system',
      testMatch: ['<rootDir>/{apps,libs,test}/**/*.system-spec.ts'],
      globalSetup: '<rootDir>/test/support/jest/global-setup.ts',
      globalTeardown: '<rootDir>/test/support/jest/global-teardown.ts',
    },
  ],
};
