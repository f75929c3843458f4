const { join } = require('node:path');
const { transformFileSync } = require('@swc/core');

const [, swc] = require('../../jest.config').projects[0].transform['\\.[jt]s$'];
require.extensions['.ts'] = (module, file) =>
  module._compile(transformFileSync(file, { ...swc, module: { type: 'commonjs' } }).code, file);

const fileOf = (name) => join(__dirname, '../../test/support', `${name}.ts`);

// What a helper would leave to the end of a test file is left to the end of the scenario.
require.cache[fileOf('scratch')] = { loaded: true, exports: require('./scratch') };

/** A helper from test/support, such as `testSupport('postgres')`. */
exports.testSupport = (name) => require(fileOf(name));
