import { GridError, type TaskDefinition, type TaskInstance, type TaskOptions } from '@rekindle/core';

/** How a run was made if its task's `split` and reducer are not used: by `grid.call` or by `grid.map`. */
export type Shortcut = 'call' | 'map';

/** A run's options as they are stored, so that a later owner of a durable task runs it in the same way. */
export interface PlanOptions extends TaskOptions {
  readonly shortcut?: Shortcut;
  /** For a subtask: the concurrency limits of which the jobs that wait for it have permits. */
  readonly heldKeys?: string[] | undefined;
}

/** The methods that make a task's jobs and combine their values. */
export type Outline = Pick<TaskInstance, 'split' | 'map' | 'reduce' | 'initial' | 'fold' | 'isEnough' | 'finish'>;

/** What takes the place of the task's own methods. */
export const OUTLINES: Readonly<Record<Shortcut, Outline>> = {
  call: {
    split: (arg) => [arg],
    reduce(values, [failure]) {
      if (values.length > 0) return values[0];
      if (failure) throw failure.error;
      throw new GridError('JOB_FAILED', "call() has no value to give, since the task's result() dropped its job.");
    },
  },
  map: { split: (args) => args },
};

const optionsByTask = new WeakMap<TaskDefinition, Record<Shortcut, PlanOptions>>();

/** The task's own options, as the same object each time. Its `order` is for its own reducer, so it does not apply. */
export function optionsFor(definition: TaskDefinition, shortcut: Shortcut): PlanOptions {
  const known = optionsByTask.get(definition);
  if (known) return known[shortcut];
  if (definition.sharesInput) {
    const message = `The shared() of task "${definition.name}" takes the task's input, and ${shortcut}() has none. Use execute().`;
    throw new GridError('INVALID_TASK', message);
  }
  const options = { ...definition.options, order: 'split' } as const;
  optionsByTask.set(definition, { call: { ...options, shortcut: 'call' }, map: { ...options, shortcut: 'map' } });
  return optionsFor(definition, shortcut);
}
