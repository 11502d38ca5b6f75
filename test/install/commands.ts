import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const INSTALL_TIMEOUT = 300_000;

// `npm test` and git hooks leave settings in the environment that would steer these commands back to this checkout.
const inherited =
  /^(npm_(package|lifecycle|config_(local_prefix|allow_scripts))|GIT_(DIR|INDEX|WORK)|REKINDLE_|VITEST|NODE_PATH)/;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name))),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

/** Gives what the command printed, or rejects with an error that has its `stdout` and `stderr`. */
export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { cwd, env, timeout: INSTALL_TIMEOUT })).stdout.trim();
}
