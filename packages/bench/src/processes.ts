import { type ChildProcess, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { findOnPath } from '@rekindle/tooling';
import type { Command } from './commands.js';

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

function track(child: ChildProcess): ChildProcess {
  running.add(child);
  return child.once('exit', () => running.delete(child));
}

export interface Child {
  /** One at a time. */
  ask<TAnswer>(command: Command): Promise<TAnswer>;
  kill(): Promise<unknown>;
}

export function startChild(): Child {
  const child = track(fork(new URL('./child.ts', import.meta.url)));
  const exited = once(child, 'exit');
  const listening = once(child, 'message');
  const failed = exited.then(([code]) => Promise.reject(new Error(`A benchmark process ended with code ${code}.`)));
  failed.catch(() => {});
  return {
    async ask(command) {
      await Promise.race([listening, failed]);
      child.send(command);
      const [{ answer }] = await Promise.race([once(child, 'message'), failed]);
      return answer;
    },
    kill() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Gives its port. It ends with this process. */
export async function startRedis(): Promise<number> {
  const binary = findOnPath('redis-server');
  if (!binary)
    throw new Error(
      'BullMQ needs redis-server on PATH. Install it: "apt-get install redis-server" or "brew install redis".',
    );
  const port = await freePort();
  const redis = spawn(binary, ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--appendonly', 'no']);
  track(redis);
  for await (const line of createInterface(redis.stdout)) {
    if (!line.includes('Ready to accept connections')) continue;
    redis.stdout.resume();
    return port;
  }
  throw new Error('redis-server ended before it was ready.');
}
