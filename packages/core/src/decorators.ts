import { GridError } from './errors.js';
import { GridTask } from './grid-task.js';
import type { Resources, ResourcesOf } from './resources.js';
import { setting, settingsCheck } from './settings.js';
import type { TaskSpis } from './spi.js';
import { checkTaskOptions, overlay, type TaskOptions } from './task-options.js';

/** Works as a standard decorator, as a legacy one, and as a plain call that returns the class. */
export type TaskDecorator = <TTask extends abstract new () => GridTask>(task: TTask, context?: unknown) => TTask;

/** What the decorators have said of a class. */
export interface TaskTraits {
  readonly name?: string;
  readonly version?: string;
  readonly durable?: boolean;
  readonly spis: TaskSpis;
  readonly options: TaskOptions;
  /** Apart from `options`, which a durable task stores, since it may be code. */
  readonly resources?: Resources | ResourcesOf;
}

export interface TaskClassOptions<TArg = unknown> extends Omit<TaskOptions, 'resources'> {
  /** What each job holds on its node while it runs, or a function that says so for each attempt. Default: one slot. */
  readonly resources?: Resources | ResourcesOf<TArg>;
}

// A registered symbol on the class needs no Symbol.metadata, and every copy of this package sees it.
const TRAITS = Symbol.for('rekindle.task');
const NO_TRAITS: TaskTraits = { spis: {}, options: {} };
Object.defineProperty(GridTask, TRAITS, { value: NO_TRAITS });

export function isTaskClass(value: unknown): value is new () => GridTask {
  return typeof value === 'function' && TRAITS in Object.getPrototypeOf(value);
}

/** A new object each time a decorator is applied. */
export function ownTraits(task: object): TaskTraits {
  return Object.getOwnPropertyDescriptor(task, TRAITS)?.value ?? NO_TRAITS;
}

/** A class's own traits over its ancestors'. The name is never inherited. */
export function traitsOf(task: object): TaskTraits {
  const own = ownTraits(task);
  if (!isTaskClass(task)) return own;
  const { name: _parentName, ...inherited } = traitsOf(Object.getPrototypeOf(task));
  return merge(inherited, own);
}

function merge(base: TaskTraits, added: Partial<TaskTraits>): TaskTraits {
  return {
    ...overlay(base, added),
    spis: overlay(base.spis, added.spis ?? {}),
    options: overlay(base.options, added.options ?? {}),
  };
}

function decorator(name: string, added: Partial<TaskTraits>): TaskDecorator {
  return (task) => {
    if (!isTaskClass(task)) throw new GridError('INVALID_TASK', `@${name} goes on a class that extends GridTask.`);
    return Object.defineProperty(task, TRAITS, { value: merge(ownTraits(task), added), configurable: true });
  };
}

const nameOrSpi = setting.rule(
  'a name or an SPI',
  (value) => (typeof value === 'string' || typeof value === 'object') && Boolean(value),
);
const checkSpis = settingsCheck({
  failoverSpi: nameOrSpi,
  loadBalancingSpi: nameOrSpi,
  checkpointSpi: nameOrSpi,
  topologySpi: nameOrSpi,
});
const checkTraits = settingsCheck({ name: setting.text(), version: setting.text(), durable: setting.flag });

function traitDecorator(name: string, trait: Partial<TaskTraits>): TaskDecorator {
  checkTraits(`@${name}`, trait);
  return decorator(name, trait);
}

/** The name by which nodes know the task. Without it the class name serves, which a minifier may change. */
export function GridTaskName(name: string): TaskDecorator {
  return traitDecorator('GridTaskName', { name: name ?? '' });
}

/** The task's jobs run only on nodes that have this same version. */
export function GridTaskVersion(version: string | number): TaskDecorator {
  return traitDecorator('GridTaskVersion', { version: String(version ?? '') });
}

/** Stores the task, so that it outlives the process that submitted it. Pass `false` to undo it in a subclass. */
export function GridTaskDurable(durable = true): TaskDecorator {
  return traitDecorator('GridTaskDurable', { durable });
}

/** Selects the task's failover policy and its other SPIs. */
export function GridTaskSpis(spis: TaskSpis): TaskDecorator {
  checkSpis('@GridTaskSpis', spis);
  return decorator('GridTaskSpis', { spis });
}

/** Sets the options for every run of the task. */
export function GridTaskOptions<TArg = unknown>(given: TaskClassOptions<TArg>): TaskDecorator {
  const isComputed = typeof given?.resources === 'function';
  checkTaskOptions('@GridTaskOptions', isComputed ? { ...given, resources: undefined } : given);
  const { resources, ...options } = given;
  return decorator('GridTaskOptions', { options, resources });
}
