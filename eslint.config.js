const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const reactHooks = require('eslint-plugin-react-hooks');
const typescript = require('typescript-eslint');

const edge = {
  regex:
    '^(@nestjs/|@anthropic-ai/|@huggingface/|@eventstore/|bullmq|better-sqlite3|pg$|node:(?!crypto$|zlib$|assert))',
  message: 'Domain code does no I/O and knows no framework or SDK.',
};
const upward = (folders) => ({
  regex: `^(\\.\\./)+(${folders})/`,
  message: 'Imports run one way: src → projections → events.',
});
const domainRules = (folders) => ({
  'no-restricted-imports': ['error', { patterns: [edge, upward(folders)] }],
  'no-restricted-globals': ['error', 'process', 'fetch', 'setTimeout'],
  'no-restricted-properties': ['error', { object: 'Date', property: 'now' }, { object: 'Math', property: 'random' }],
});

const serverCode = {
  regex: '^(\\.\\./)+src/',
  allowTypeImports: true,
  message: 'The explorer takes only types from the server, and asks it for the rest over GraphQL.',
};
const rawHtml = {
  selector: ':matches(Identifier, JSXIdentifier)[name=/innerHTML|outerHTML|insertAdjacentHTML/i]',
  message: 'Ids and replies are untrusted, so the explorer never parses a string as markup.',
};

module.exports = defineConfig(
  { ignores: ['dist', 'coverage', '**/node_modules'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }] } },
  {
    files: ['{events,projections,src}/**/*.ts'],
    languageOptions: { parserOptions: { project: './tsconfig.build.json', tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
    },
  },
  {
    files: ['web/src/**/*.{ts,tsx}'],
    extends: [reactHooks.configs.flat.recommended],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-restricted-imports': ['error', { patterns: [serverCode] }],
      'no-restricted-syntax': ['error', rawHtml],
    },
  },
  { files: ['projections/**'], rules: domainRules('src') },
  { files: ['events/**'], rules: domainRules('src|projections') },
  {
    files: ['**/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: require('globals').node },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
