import { checkResources, type Resources, resourcesRule } from './resources.js';
import { setting, settingsCheck } from './settings.js';

/** At most `jobs` attempts with this key run at once, on the whole grid. */
export interface ConcurrencyLimit {
  readonly key: string;
  readonly jobs: number;
}

/** At most `jobs` attempts with this key start in any `per` ms, on the whole grid. */
export interface RateLimit extends ConcurrencyLimit {
  readonly per: number;
}

/** How a task's jobs run. Set them with `@GridTaskOptions`, or for one run where you submit it. Times are in ms. */
export interface TaskOptions {
  /** Fails the task with `TASK_TIMEOUT` this long after it was submitted. */
  readonly timeout?: number;
  /** Stops one attempt that has run this long. Time spent waiting does not count. */
  readonly jobTimeout?: number;
  /** How long `setup()` may take in an executor. The jobs that wait for it then fail over. Default: 60,000. */
  readonly setupTimeout?: number;
  /** Finish without the jobs that fail for good, and list them for `reduce`, `finish` and the handle. */
  readonly partialResults?: boolean;
  /** What each job holds on its node while it runs. Default: one slot. */
  readonly resources?: Resources;
  /** Under `partialResults`, fails the task once more jobs than this have failed for good. */
  readonly maxFailedJobs?: number;
  /** The most jobs of one run that may be under way across the whole grid. */
  readonly maxConcurrentJobs?: number;
  /** Limits how often jobs start, together with all other tasks that have the same key. It needs JetStream. */
  readonly rateLimit?: RateLimit;
  /** Limits how many jobs run at once, together with all other tasks that have the same key. It needs JetStream. */
  readonly concurrencyLimit?: ConcurrencyLimit;
  /** How many jobs `split` may be ahead of the results that have been consumed. Default: 65,536. */
  readonly window?: number;
  /** The order in which `fold` and `reduce` see values. Default: `'split'`. */
  readonly order?: 'split' | 'arrival';
  /** Higher goes first: among its origin's tasks, and on a node with the priority collision SPI. Default: 0. */
  readonly priority?: number;
  /** `false` keeps this task's jobs from being stolen. */
  readonly stealable?: boolean;
  /** Starts a second copy, on an idle node, of a job that has run this long. The first value wins. */
  readonly backupAfter?: number;
  /** Checkpoints an `actor` machine at each state, so that a moved job resumes there. */
  readonly checkpointStates?: boolean;
}

export interface SubtaskOptions extends TaskOptions {
  /** Names the subtask. By default its id comes from the job's id, the task and the input. */
  readonly id?: string;
}

export interface RunOptions extends TaskOptions {
  /** Aborting it cancels the task. */
  readonly signal?: AbortSignal;
  /** Names the run. Submitting a durable task's id again joins that task. */
  readonly id?: string;
  /** Only store a durable task, and leave it to a node to run. */
  readonly detach?: boolean;
}

const LIMIT_RULES = { key: setting.text(), jobs: setting.count(1, 1e9) };

const TASK_OPTION_RULES = {
  timeout: setting.milliseconds(1),
  jobTimeout: setting.milliseconds(1),
  setupTimeout: setting.milliseconds(1),
  partialResults: setting.flag,
  resources: resourcesRule,
  maxFailedJobs: setting.count(0),
  maxConcurrentJobs: setting.count(1),
  rateLimit: setting.group({ ...LIMIT_RULES, per: setting.milliseconds(1) }),
  concurrencyLimit: setting.group(LIMIT_RULES),
  window: setting.count(1),
  order: setting.oneOf('split', 'arrival'),
  priority: setting.number(-1e9, 1e9),
  stealable: setting.flag,
  backupAfter: setting.milliseconds(1),
  checkpointStates: setting.flag,
} satisfies Record<keyof TaskOptions, unknown>;

function optionsCheck(rules: Parameters<typeof settingsCheck>[0]): ReturnType<typeof settingsCheck> {
  const check = settingsCheck(rules);
  return (owner, options) => {
    check(owner, options);
    const { resources } = options as TaskOptions;
    if (resources) checkResources(owner, resources);
  };
}

export const checkTaskOptions = optionsCheck(TASK_OPTION_RULES);

export const checkSubtaskOptions = optionsCheck({ ...TASK_OPTION_RULES, id: setting.text() });

export const checkRunOptions = optionsCheck({
  ...TASK_OPTION_RULES,
  signal: setting.rule('an AbortSignal', (value) => typeof (value as AbortSignal)?.addEventListener === 'function'),
  id: setting.text(),
  detach: setting.flag,
});

/** Like a spread, except that an `undefined` in `overrides` overrides nothing. */
export function overlay<TBase extends object, TOverrides extends object>(
  base: TBase,
  overrides: TOverrides,
): TBase & TOverrides {
  const defined = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return { ...base, ...Object.fromEntries(defined) } as TBase & TOverrides;
}
