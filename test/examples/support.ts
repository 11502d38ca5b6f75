import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { type ProcessOptions, startProcess } from '../support/processes.js';

export const exampleFile = (path: string) => new URL(`../../packages/examples/src/${path}`, import.meta.url);

export function startExample(name: string, args: string[] = [], { env, ...options }: ProcessOptions = {}) {
  return startProcess(['--import', 'tsx', fileURLToPath(exampleFile(`${name}/main.ts`)), ...args], {
    env: { REKINDLE_SERVER: undefined, FORCE_COLOR: undefined, ...env },
    ...options,
  });
}

export function descendantsOf(ancestor: number): number[] {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const processes = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const under = (parent: number): number[] =>
    processes.filter(([, ppid]) => ppid === parent).flatMap(([pid]) => [pid, ...under(pid)]);
  return under(ancestor);
}
