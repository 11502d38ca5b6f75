import type { AsyncLocalStorage } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { readdir, readFile } from 'node:fs/promises';
import type { JobSubprocesses } from '../executor/program.js';
import type { RunningJob } from '../executor/running-job.js';
import { familyIn } from './process-family.js';

/** A job's subprocesses inherit this variable, so they can be found even after their parent has gone. */
const MARK = 'REKINDLE_JOB_MARK';

/** What `spawn`, `exec` and `fork` call once they have worked out the environment. */
type Spawnable = ChildProcess & { spawn(options: { envPairs?: string[]; detached?: boolean }): unknown };

interface Started {
  readonly mark: string;
  readonly open: Map<ChildProcess, Promise<unknown>>;
  /** These have left the process group, and are meant to outlive the job. */
  readonly detached: WeakSet<ChildProcess>;
}

interface GroupMember {
  readonly pid: number;
  readonly parent: number;
  readonly environment: readonly string[];
}

/** The other processes in this executor's process group. Only Linux lists them, in /proc. */
async function processGroup(): Promise<GroupMember[]> {
  // A process may end between the listing and the read.
  const read = (pid: number, file: string) => readFile(`/proc/${pid}/${file}`, 'latin1').catch(() => '');
  const members: GroupMember[] = [];
  for (const pid of (await readdir('/proc').catch(() => [])).map(Number)) {
    if (!pid || pid === process.pid) continue;
    const { parent, group } = familyIn(await read(pid, 'stat'));
    if (group !== process.pid) continue;
    members.push({ pid, parent, environment: (await read(pid, 'environ')).split('\0') });
  }
  return members;
}

/** Kills what the jobs started, and says whether it found any such process. */
async function killDescendants(jobs: readonly Started[]): Promise<boolean> {
  const members = await processGroup();
  const marks = new Set(jobs.map(({ mark }) => mark));
  const children = jobs.flatMap(({ open, detached }) => [...open.keys()].filter((child) => !detached.has(child)));
  const running = children.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
  const marked = members.filter(({ environment }) => environment.some((pair) => marks.has(pair)));
  const pids = new Set([...running, ...marked].flatMap(({ pid }) => pid ?? []));
  for (const pid of pids) for (const member of members) if (member.parent === pid) pids.add(member.pid);
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  }
  return marked.length > 0;
}

/** Follows the subprocesses that each job starts. */
export function trackSubprocesses(currentJob: AsyncLocalStorage<RunningJob>): JobSubprocesses {
  const started = new WeakMap<RunningJob, Started>();
  const forbidden = new WeakSet<RunningJob>();
  const toKill = new Set<Started>();
  let lastMark = 0;
  let isKilling = false;

  async function kill(job: Started): Promise<void> {
    toKill.add(job);
    if (isKilling) return;
    isKilling = true;
    // One scan serves every job that is due. A process may fork during a scan, so one that found any is repeated.
    for (let repeats = 0; toKill.size > 0; ) {
      const jobs = [...toKill];
      toKill.clear();
      if ((await killDescendants(jobs)) && ++repeats < 3) for (const again of jobs) toKill.add(again);
    }
    isKilling = false;
  }

  subscribe('child_process', (message) => {
    const job = currentJob.getStore();
    if (!job) return;
    const child = (message as { process: Spawnable }).process;
    const own = started.get(job) ?? { mark: `${MARK}=${++lastMark}`, open: new Map(), detached: new WeakSet() };
    started.set(job, own);
    const { spawn } = child;
    child.spawn = (options) => {
      if (options.detached) own.detached.add(child);
      return spawn.call(child, { ...options, envPairs: [...(options.envPairs ?? []), own.mark] });
    };
    // Not `exit`: a shell's own children hold its pipes open after it.
    const closed = new Promise((resolve) => child.once('close', resolve));
    own.open.set(child, closed);
    void closed.then(() => own.open.delete(child));
    if (forbidden.has(job)) void kill(own);
  });

  return {
    ended: (job) => Promise.all(started.get(job)?.open.values() ?? []),
    kill(job) {
      forbidden.add(job);
      const own = started.get(job);
      if (own) void kill(own);
    },
  };
}
