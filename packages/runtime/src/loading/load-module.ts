import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { findTasks, GridError, isTaskClass, messageOf, type TaskDefinition } from '@rekindle/core';
import { isPlainObject } from '@rekindle/protocol';
import { isTypeScript } from './tsconfig.js';
import { compileAsFor } from './typescript.js';

/**
 * The absolute path of a module. As in an import, `x.js` may stand for `x.ts`; and `x.ts` for `x.js`,
 * so that one line of code works before and after `tsc`.
 */
export function locateModule(module: string | URL, what: string): string {
  const isUrl = typeof module !== 'string' || module.startsWith('file:');
  const path = isUrl ? fileURLToPath(module) : resolve(module);
  const twin = path.replace(
    /(\.[cm]?)([jt])s$/,
    (_, dot: string, language: string) => `${dot}${language === 'j' ? 't' : 'j'}s`,
  );
  const found = [path, twin].find((candidate) => statSync(candidate, { throwIfNoEntry: false })?.isFile());
  if (found) return found;
  throw new GridError(
    'MODULE_FAILED',
    `Cannot find the ${what} ${path}. Give the path of a TypeScript or JavaScript file.`,
  );
}

/** Set in the CommonJS build. That is what Jest loads, and there only `require` reaches Jest's own compiler. */
const USES_REQUIRE = Boolean((import.meta as { isCommonJs?: boolean }).isCommonJs);

/** What a task module imports later, while its jobs run, must still be compiled by its own tsconfig. */
let typeScriptTaskModule: string | undefined;

async function importModule(path: string, what: string): Promise<Record<string, unknown>> {
  try {
    if (isTypeScript(path) && !USES_REQUIRE) await compileAsFor(path);
    const exported = await import(
      /* @vite-ignore */ /* webpackIgnore: true */ USES_REQUIRE ? path : pathToFileURL(path).href
    );
    // A CommonJS module's exports arrive as its default export.
    return exported.default?.__esModule ? exported.default : exported;
  } catch (cause) {
    if (cause instanceof GridError) throw cause;
    throw new GridError('MODULE_FAILED', `The ${what} ${path} threw while loading: ${messageOf(cause)}`, { cause });
  }
}

export async function loadTaskModule(path: string): Promise<Map<string, TaskDefinition>> {
  const exported = await importModule(path, 'task module');
  if (isTypeScript(path) && !USES_REQUIRE) typeScriptTaskModule = path;
  const group = Object(exported.default);
  const values = [
    ...Object.values(exported),
    ...(isPlainObject(group) || Array.isArray(group) ? Object.values(group) : []),
  ];
  if (values.some(isTaskClass)) return findTasks(values);
  throw new GridError('MODULE_FAILED', `The module ${path} exports no task. Export a class that extends GridTask.`);
}

export async function loadConfig(path: string): Promise<object> {
  const config = (await importModule(path, 'config module')).default;
  if (typeScriptTaskModule) await compileAsFor(typeScriptTaskModule);
  if (typeof config === 'object' && config !== null && !Array.isArray(config)) return config;
  throw new GridError('MODULE_FAILED', `The config module ${path} has no options. End it with "export default { … }".`);
}
