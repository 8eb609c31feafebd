// For `nest build` and `nest start`. The package itself is built by tools/build.mjs.
const { basename, dirname } = require('node:path');

module.exports = (defaults) => {
  const root = dirname(defaults.output.filename);
  return {
    devtool: 'source-map',
    output: {
      // Beside dist/console, as the package's own folders are.
      path: `${__dirname}/dist/nest`,
      filename: root.startsWith('apps') ? 'main.js' : `${basename(root)}.js`,
      devtoolModuleFilenameTemplate: '[absolute-resource-path]',
      library: { type: 'commonjs2' },
      asyncChunks: false,
    },
    module: {
      rules: [{ test: /\.ts$/, loader: 'swc-loader' }],
      // Plugins are found when the program runs.
      parser: { javascript: { createRequire: false } },
    },
  };
};
