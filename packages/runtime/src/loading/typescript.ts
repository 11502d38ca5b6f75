import { readFileSync } from 'node:fs';
import { GridError } from '@rekindle/core';
import { importGraphOf } from './import-graph.js';
import { importUnbundled } from './own-files.js';
import { isTypeScript, TSCONFIG_VARIABLE, tsconfigOf } from './tsconfig.js';

const PURPOSE = 'load TypeScript';
/** Rekindle's own decorators need no metadata. */
const OTHER_DECORATOR = /^\s*(?:export\s+(?:default\s+)?)?(@(?!GridTask)[\w$.]+)(?:\(|\s*$|\s+(?:export|class)\b)/m;

/** tsx applies one tsconfig at a time. */
let hooks: { readonly tsconfig: string | undefined; remove(): unknown } | undefined;

/** From now on TypeScript can be imported, and is compiled as the module's own tsconfig says. */
export async function compileAsFor(module: string): Promise<void> {
  const { path: tsconfig, config } = tsconfigOf(module) ?? {};
  if (tsconfig && config?.compilerOptions?.emitDecoratorMetadata) await refuseDecorators(module, tsconfig);
  const [esm, commonJs] = await Promise.all([
    importUnbundled<typeof import('tsx/esm/api')>('tsx/esm/api', PURPOSE),
    importUnbundled<typeof import('tsx/cjs/api')>('tsx/cjs/api', PURPOSE),
  ]);
  if (hooks && hooks.tsconfig === tsconfig) return;

  const removed = hooks?.remove();
  const setsVariable = tsconfig !== undefined && !process.env[TSCONFIG_VARIABLE];
  if (setsVariable) process.env[TSCONFIG_VARIABLE] = tsconfig;
  const removeCommonJs = commonJs.register();
  if (setsVariable) delete process.env[TSCONFIG_VARIABLE];
  const removeEsm = esm.register({ tsconfig });
  hooks = { tsconfig, remove: () => Promise.all([removeCommonJs(), removeEsm()]) };
  await removed;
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
