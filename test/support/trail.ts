import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { JobContext } from 'rekindle';

/*
 * A trail is a folder through which a test watches and steers its jobs, apart from the grid under test.
 * Task modules import this file, so it must not import vitest.
 */

export interface Mark {
  event: string;
  index: number;
  attempt: number;
  node: string;
  pid: number;
  at: number;
  data?: any;
}

const POLL_INTERVAL = 5;

async function until<TValue>(look: () => TValue | false, signal?: AbortSignal): Promise<TValue> {
  for (let seen = look(); ; seen = look()) {
    if (seen) return seen;
    await setTimeout(POLL_INTERVAL, undefined, { signal });
  }
}

/** In a job: records that it got this far. */
export function mark(trail: string, job: JobContext, event = 'start', data?: unknown): void {
  const entry = {
    event,
    index: job.index,
    attempt: job.attempt,
    node: job.node.name,
    pid: process.pid,
    at: Date.now(),
    data,
  };
  appendFileSync(join(trail, 'marks'), `${JSON.stringify(entry)}\n`);
}

/** In a job: waits until the test opens the gate. */
export async function gate(trail: string, name = 'gate', signal?: AbortSignal): Promise<void> {
  await until(() => existsSync(join(trail, name)), signal);
}

/** In a test. Pass `path` to the jobs, and `onTestFinished` to have it removed. */
export function newTrail(cleanUp: (remove: () => void) => void) {
  const path = mkdtempSync(join(tmpdir(), 'rekindle-trail-'));
  const removed = new AbortController();
  writeFileSync(join(path, 'marks'), '');
  cleanUp(() => {
    removed.abort();
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  });
  const marks = (event = 'start'): Mark[] =>
    readFileSync(join(path, 'marks'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.event === event);
  return {
    path,
    marks,
    open: (name = 'gate') => writeFileSync(join(path, name), ''),
    /** Resolves once there are `count` such marks. */
    reached: (count: number, event = 'start', matches: (entry: Mark) => boolean = () => true) =>
      until(() => {
        const found = marks(event).filter(matches);
        return found.length >= count && found;
      }, removed.signal),
  };
}
