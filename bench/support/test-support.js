const { join } = require('node:path');
const { transformFileSync } = require('@swc/core');

const [, swc] = require('../../jest.config').projects[0].transform['\\.[jt]s$'];
require.extensions['.ts'] = (module, file) =>
  module._compile(transformFileSync(file, { ...swc, module: { type: 'commonjs' } }).code, file);

/** A helper from test/support that does not need jest, such as `testSupport('postgres')`. */
exports.testSupport = (name) => require(join(__dirname, '../../test/support', `${name}.ts`));
