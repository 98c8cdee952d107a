import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['java/', 'python/', 'selenide/', 'selenium/', '*/test-results/']),
  js.configs.recommended,
  {
    files: ['probes/browser/*.js', 'src/front/service/pages/*.js'],
    languageOptions: { sourceType: 'script', globals: globals.browser },
  },
  {
    files: ['shop/*.js', 'probes/node/*.cjs', 'tests/e2e/*.cjs'],
    languageOptions: { sourceType: 'commonjs', globals: globals.node },
  },
  {
    files: ['playwright/**/*.ts', 'wdio/**/*.ts', 'club/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
