import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Node 20 would spend a fifth of a short process's CPU on optimizing this function of its own module loader. */
const QUICK_START = '--turbo-filter=-parseSource';

export interface ProcessOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  stdin?: string | Uint8Array;
}

/** Runs Node with `args`. The process is killed when the test ends. */
export function startProcess(args: string[], { env, cwd, stdin = '' }: ProcessOptions = {}) {
  const child = spawn(process.execPath, [QUICK_START, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  const lines: string[] = [];
  const news = new EventEmitter().setMaxListeners(0);
  let ended = false;
  child.stdin.on('error', () => {}).end(stdin);
  for (const stream of ['stdout', 'stderr'] as const) {
    createInterface(child[stream]).on('line', (line) => {
      output[stream] += `${line}\n`;
      lines.push(line);
      news.emit('news');
    });
  }
  const exited = once(child, 'close').then(([code, signal]) => {
    ended = true;
    news.emit('news');
    return { code: code as number | null, signal: signal as string | null, ...output };
  });
  const signal = (name: NodeJS.Signals) => void child.kill(name);
  onTestFinished(() => signal('SIGKILL'));

  return {
    pid: child.pid as number,
    output,
    exited,
    signal,
    kill: () => signal('SIGKILL'),
    freeze: () => signal('SIGSTOP'),
    thaw: () => signal('SIGCONT'),
    /** The JSON log lines so far. */
    logs: (): any[] => lines.filter((line) => line.startsWith('{"level"')).map((line) => JSON.parse(line)),
    /** The first line, past or future and on either stream, that matches. */
    async line(pattern: RegExp): Promise<string> {
      for (;;) {
        const found = lines.find((line) => pattern.test(line));
        if (found !== undefined) return found;
        if (ended) throw new Error(`The process ended without printing ${pattern}:\n${lines.join('\n')}`);
        await once(news, 'news');
      }
    },
  };
}

export type TestProcess = ReturnType<typeof startProcess>;

export function startCli(args: string[], options?: ProcessOptions): TestProcess {
  return startProcess([CLI, ...args], options);
}

export function runCli(args: string[], options?: ProcessOptions) {
  return startCli(args, options).exited;
}

/** A `rekindle node` process with one executor, once it serves. `flags` come last, so they can override that. */
export async function startNodeProcess(
  module: URL,
  server: string,
  name: string,
  flags: string[] = [],
  options?: ProcessOptions,
) {
  const args = ['node', fileURLToPath(module), '--server', server, '--name', name, '--executors', '1', ...flags];
  const node = startCli(args, options);
  const { nodeId } = JSON.parse(await node.line(/"msg":"node ready"/));
  return { ...node, name, id: nodeId as string };
}

export type NodeProcess = Awaited<ReturnType<typeof startNodeProcess>>;

export function isRunning(pid: number): boolean {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  if (state.error) throw state.error;
  // In a container nothing may collect an orphan, which then stays listed as a zombie.
  return /^\s*[^Z\s]/.test(state.stdout);
}

export function descendantsOf(ancestor: number): number[] {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const processes = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const under = (parent: number): number[] =>
    processes.filter(([, ppid]) => ppid === parent).flatMap(([pid]) => [pid, ...under(pid)]);
  return under(ancestor);
}

/** Options for a process whose clock is `ms` ahead. */
export function withSkew(ms: number): ProcessOptions {
  return { env: { SKEW_MS: String(ms), NODE_OPTIONS: `--import=${new URL('./skewed-clock.mjs', import.meta.url)}` } };
}
