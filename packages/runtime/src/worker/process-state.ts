import type { AsyncLocalStorage } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import type { RunningJob } from '../executor/running-job.js';

/* What a job changes in its process lasts only as long as the job, and no other job sees it. */

type CurrentJob = () => RunningJob | undefined;
type Variable = string | undefined;

/** A module is loaded once for all jobs, so what it sets is not the doing of the job that imported it. */
function isLoadingModule(): boolean {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Number.POSITIVE_INFINITY;
  const stack = String(new Error().stack);
  Error.stackTraceLimit = stackTraceLimit;
  return /^ +at (?!async ).*node:internal\/modules\//m.test(stack);
}

/**
 * The system has one value of such a setting for the whole process, so a job that changes it needs
 * the executor to itself. Returns the function to call before each change.
 */
function processWideSetting<TValue>(
  currentJob: CurrentJob,
  what: string,
  get: () => TValue,
  set: (value: TValue) => void,
) {
  const changers = new WeakSet<RunningJob>();
  return (wanted: () => unknown): void => {
    const job = currentJob();
    if (!job || (changers.has(job) && !job.isOver)) return;
    const before = get();
    if (wanted() === before || isLoadingModule()) return;
    job.reserveProcess(what);
    changers.add(job);
    job.atEnd(() => set(before));
  };
}

function guardDirectory(currentJob: CurrentJob): void {
  const { chdir, cwd } = process;
  // Through `process`, since graceful-fs wraps `chdir` there to keep its own copy of the directory.
  const changing = processWideSetting(currentJob, 'the working directory', cwd, (before) => process.chdir(before));
  process.chdir = (directory) => {
    changing(() => resolve(directory));
    chdir(directory);
  };
}

function guardUmask(currentJob: CurrentJob): void {
  const umask: (mask?: string | number) => number = process.umask;
  const changing = processWideSetting(currentJob, 'the umask', umask, umask);
  process.umask = (mask?: string | number) => {
    if (mask !== undefined) changing(() => mask);
    return umask(mask);
  };
}

/** A job's writes go to the real environment, for native code to see, but other jobs read what was there before. */
function guardEnvironment(currentJob: CurrentJob): void {
  const real = process.env;
  const ownValues = new WeakMap<RunningJob, Map<string, Variable>>();
  const changed = new Map<string, { before: Variable; writers: number }>();

  function store(name: string, value: Variable): void {
    if (value === undefined) delete real[name];
    else real[name] = value;
  }

  function own(): Map<string, Variable> | undefined {
    const job = currentJob();
    return job && ownValues.get(job);
  }

  function read(name: string | symbol): Variable {
    if (typeof name === 'symbol') return undefined;
    const values = own();
    if (values?.has(name)) return values.get(name);
    return changed.has(name) ? changed.get(name)?.before : real[name];
  }

  function writeForJob(job: RunningJob, name: string, value: Variable): void {
    if (name === 'TZ' && value !== read(name)) job.reserveProcess('the time zone');
    const values = ownValues.get(job) ?? new Map<string, Variable>();
    const isFirst = !values.has(name);
    ownValues.set(job, values.set(name, value));
    if (job.isOver) return;
    if (isFirst) {
      const change = changed.get(name) ?? { before: real[name], writers: 0 };
      changed.set(name, change);
      change.writers++;
      job.atEnd(() => --change.writers === 0 && changed.delete(name) && store(name, change.before));
    }
    store(name, value);
  }

  function write(name: string | symbol, value: Variable): boolean {
    if (typeof name === 'symbol') return false;
    const job = currentJob();
    const change = changed.get(name);
    if (job && !isLoadingModule()) writeForJob(job, name, value);
    else if (change) change.before = value;
    else store(name, value);
    return true;
  }

  const isSet = (name: string | symbol): boolean => typeof read(name) === 'string';
  process.env = new Proxy(real, {
    get: (_, name) => read(name),
    has: (_, name) => read(name) !== undefined,
    set: (_, name, value) => write(name, String(value)),
    defineProperty: (_, name, { value }) => write(name, String(value)),
    deleteProperty: (_, name) => write(name, undefined),
    ownKeys: () => [...new Set([...Object.keys(real), ...changed.keys(), ...(own()?.keys() ?? [])])].filter(isSet),
    getOwnPropertyDescriptor: (_, name) =>
      isSet(name) ? { value: read(name), writable: true, enumerable: true, configurable: true } : undefined,
  });
}

export function guardProcessState(jobs: AsyncLocalStorage<RunningJob>): void {
  const currentJob = () => jobs.getStore();
  guardDirectory(currentJob);
  guardUmask(currentJob);
  guardEnvironment(currentJob);
  // For `import { chdir, env } from 'node:process'`.
  syncBuiltinESMExports();
}
