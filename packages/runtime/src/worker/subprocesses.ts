import type { AsyncLocalStorage } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import type { RunningJob } from '../executor/running-job.js';

/** Returns a function that resolves once every subprocess that a job started has ended. */
export function trackSubprocesses(currentJob: AsyncLocalStorage<RunningJob>): (job: RunningJob) => Promise<unknown> {
  const endings = new WeakMap<RunningJob, Set<Promise<unknown>>>();
  subscribe('child_process', (message) => {
    const job = currentJob.getStore();
    if (!job) return;
    const pending = endings.get(job) ?? new Set();
    // Not `exit`: a shell's own children hold its pipes open after it.
    const closed = new Promise((resolve) => (message as { process: ChildProcess }).process.once('close', resolve));
    endings.set(job, pending.add(closed));
    void closed.then(() => pending.delete(closed));
  });
  return (job) => Promise.all(endings.get(job) ?? []);
}
