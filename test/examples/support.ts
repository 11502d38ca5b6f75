import { fileURLToPath } from 'node:url';
import { type ProcessOptions, startProcess } from '../support/processes.js';

const exampleFile = (path: string) => new URL(`../../packages/examples/src/${path}`, import.meta.url);

export function startExample(name: string, args: string[] = [], { env, ...options }: ProcessOptions = {}) {
  return startProcess(['--import', 'tsx', fileURLToPath(exampleFile(`${name}/main.ts`)), ...args], {
    env: { REKINDLE_SERVER: undefined, FORCE_COLOR: undefined, ...env },
    ...options,
  });
}
