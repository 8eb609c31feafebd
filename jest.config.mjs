const common = {
  transform: { '\\.ts$': '@swc/jest' },
  moduleNameMapper: { '^@dataflow-host/(.*)$': '<rootDir>/libs/$1/src' },
  modulePathIgnorePatterns: ['<rootDir>/dist'],
};

export default {
  testTimeout: 60_000,
  projects: [
    { ...common, displayName: 'unit', testMatch: ['<rootDir>/{apps,libs,test}/**/*.spec.ts'] },
    {
      ...common,
      displayName: 'system',
      testMatch: ['<rootDir>/{apps,libs,test}/**/*.system-spec.ts'],
    },
  ],
};
