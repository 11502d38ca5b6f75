import { type ChildProcess, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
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

/** `folder` holds the benchmark's source, or a copy of it. */
export function startChild(folder = fileURLToPath(new URL('.', import.meta.url))): Child {
  const child = track(fork(join(folder, 'child.ts')));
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

/** If it `persists`, it writes each change to an append-only file before it answers, as JetStream does. */
export async function startRedis(persists: boolean): Promise<{ port: number; stop(): Promise<void> }> {
  const binary = findOnPath('redis-server');
  if (!binary)
    throw new Error(
      'BullMQ needs redis-server on PATH. Install it: "apt-get install redis-server" or "brew install redis".',
    );
  const port = await freePort();
  const dir = await mkdtemp(join(tmpdir(), 'rekindle-redis-'));
  const settings = { port, bind: '127.0.0.1', dir, save: '', appendonly: persists ? 'yes' : 'no' };
  const redis = spawn(
    binary,
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
  );
  const exited = once(track(redis), 'exit');
  const stop = async (): Promise<void> => {
    redis.kill('SIGKILL');
    await exited;
    await rm(dir, { recursive: true });
  };
  for await (const line of createInterface(redis.stdout)) {
    if (!line.includes('Ready to accept connections')) continue;
    redis.stdout.resume();
    return { port, stop };
  }
  throw new Error('redis-server ended before it was ready.');
}
