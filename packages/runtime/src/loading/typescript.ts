import { readFileSync } from 'node:fs';
import { GridError } from '@rekindle/core';
import { importGraphOf } from './import-graph.js';
import { requireUnbundled } from './own-files.js';
import { isTypeScript, TSCONFIG_VARIABLE, tsconfigOf } from './tsconfig.js';

const PURPOSE = 'load TypeScript';
/** Rekindle's own decorators need no metadata. */
const OTHER_DECORATOR = /^\s*(?:export\s+(?:default\s+)?)?(@(?!GridTask)[\w$.]+)(?:\(|\s*$|\s+(?:export|class)\b)/m;

/** tsx applies one tsconfig at a time. */
let hooks: { readonly tsconfig: string | undefined; remove(): Promise<void> } | undefined;

/** From now on TypeScript can be imported, and is compiled as the module's own tsconfig says. */
export async function compileAsFor(module: string): Promise<void> {
  const tsconfig = tsconfigOf(module);
  if (tsconfig?.config.compilerOptions?.emitDecoratorMetadata) await refuseDecorators(module, tsconfig.path);
  if (hooks && hooks.tsconfig === tsconfig?.path) return;
  await hooks?.remove();
  hooks = addHooks(tsconfig?.path);
}

function addHooks(tsconfig: string | undefined): NonNullable<typeof hooks> {
  const esm = requireUnbundled<typeof import('tsx/esm/api')>('tsx/esm/api', PURPOSE);
  const commonJs = requireUnbundled<typeof import('tsx/cjs/api')>('tsx/cjs/api', PURPOSE);
  const removeEsm = esm.register({ tsconfig });
  const isLent = tsconfig !== undefined && !process.env[TSCONFIG_VARIABLE];
  if (isLent) process.env[TSCONFIG_VARIABLE] = tsconfig;
  const removeCommonJs = commonJs.register();
  if (isLent) delete process.env[TSCONFIG_VARIABLE];
  return {
    tsconfig,
    remove() {
      removeCommonJs();
      return removeEsm();
    },
  };
}

/** tsx emits no metadata, so injection by a parameter's type would give `undefined` without a word. */
async function refuseDecorators(module: string, tsconfig: string): Promise<void> {
  const { sources } = await importGraphOf(module, tsconfig);
  for (const path of sources.filter(isTypeScript)) {
    const [, decorator] = OTHER_DECORATOR.exec(readFileSync(path, 'utf8')) ?? [];
    if (!decorator) continue;
    throw new GridError(
      'MODULE_FAILED',
      `${path} uses ${decorator}, and ${tsconfig} sets emitDecoratorMetadata, which Rekindle's TypeScript loader ` +
        'cannot honour. Build with tsc or "nest build", and give Rekindle the built .js file. ' +
        'If no decorator needs the metadata, turn the option off.',
    );
  }
}
