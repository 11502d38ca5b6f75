import type { AnyActorLogic, AnyStateMachine } from 'xstate';
import { isTaskClass, type TaskTraits, traitsOf } from './decorators.js';
import { GridError, userCodeError } from './errors.js';
import type { GridTask } from './grid-task.js';
import type { JobContext } from './job-context.js';
import type { GridNode, JobFailure } from './job-result.js';
import type { TaskClass } from './task-types.js';

/** A task instance as the runtime sees it, with the user's types erased. */
export interface TaskInstance extends GridTask {
  split?(input: unknown): unknown;
  map?(input: unknown, nodes: readonly GridNode[]): unknown;
  shared?(input: unknown): unknown;
  execute?(arg: unknown, job: JobContext): unknown;
  readonly actor?: AnyActorLogic;
  reduce?(values: unknown[], failures: readonly JobFailure[]): unknown;
  initial?(input: unknown): unknown;
  isEnough?(accumulator: unknown): unknown;
  fold?(accumulator: unknown, value: unknown): unknown;
  finish?(accumulator: unknown, failures: readonly JobFailure[]): unknown;
  setup?(): unknown;
  teardown?(): unknown;
}

/** A task class that has been checked, with all that its decorators said. */
export interface TaskDefinition extends TaskTraits {
  readonly name: string;
  readonly taskClass: TaskClass;
  /** A task without `split` or `map` can only be called, mapped over items or broadcast. */
  readonly splits: boolean;
  /** Its `shared` takes the task's input. */
  readonly sharesInput: boolean;
  create(): TaskInstance;
}

export function defineTask(task: unknown): TaskDefinition {
  if (!isTaskClass(task)) {
    const got = typeof task === 'function' ? `"${task.name}"` : `a value of type ${typeof task}`;
    throw new GridError(
      'INVALID_TASK',
      `Expected a class that extends GridTask, but got ${got}. Pass the class itself.`,
    );
  }
  const traits = traitsOf(task);
  const name = traits.name ?? task.name;
  if (!name) throw new GridError('INVALID_TASK', 'A task class has no name. Give it one with @GridTaskName.');
  const create = (): TaskInstance => {
    try {
      return new task();
    } catch (error) {
      throw userCodeError(`The constructor of task "${name}"`, error);
    }
  };
  const sample = create();
  const mistake = findMistake(sample);
  if (mistake) throw new GridError('INVALID_TASK', `Task "${name}" ${mistake}.`);
  const splits = Boolean(sample.split ?? sample.map);
  return { ...traits, name, taskClass: task, splits, sharesInput: Boolean(sample.shared?.length), create };
}

function findMistake(task: TaskInstance): string | undefined {
  if (!hasJobBody(task)) return 'has no job body. Give it an execute(arg) method or an actor property';
  if (typeof task.result !== 'function') return 'has a field named result, which hides the result() method. Rename it';
  if (task.execute && task.actor) return 'has both execute() and actor. Keep one';
  if (task.split && task.map) return 'has both split() and map(). Keep one';
  if (task.reduce && task.fold) return 'has both reduce() and fold(). Keep one';
  if (task.finish && !task.fold) return 'has finish() but no fold(). Use reduce(), or add initial() and fold()';
  if (task.isEnough && !task.fold)
    return "has isEnough() but no fold(). Add initial() and fold(), or return 'REDUCE' from result()";
  if (task.fold && !task.initial) return 'has fold() but no initial(). Add one that returns the first accumulator';
  return task.actor && findActorMistake(task.actor);
}

export function isActorLogic(value: unknown): value is AnyActorLogic {
  return typeof (value as Partial<AnyActorLogic> | undefined)?.getInitialSnapshot === 'function';
}

export function isMachine(logic: AnyActorLogic): logic is AnyStateMachine {
  return 'root' in logic;
}

function findActorMistake(logic: AnyActorLogic): string | undefined {
  if (!isActorLogic(logic)) return 'has an actor that is not XState logic. Use a machine or fromPromise()';
  if (!isMachine(logic)) {
    // XState does not mark fromCallback and fromTransition as endless, but their reducers never say "done".
    const canFinish = typeof logic.config !== 'function' || /\bdone\b/.test(String(logic.transition));
    return canFinish
      ? undefined
      : 'has an actor that can never finish. Use a machine with a final state, or fromPromise()';
  }
  const { root } = logic;
  const regions = root.type === 'parallel' ? Object.values(root.states) : [root];
  const finals = regions.map((region) => Object.values(region.states).filter((state) => state.type === 'final'));
  if (regions.some((region, at) => region.type !== 'parallel' && region.type !== 'final' && !finals[at]?.length)) {
    return "has an actor that can never finish. Give the machine a top-level state of type 'final'";
  }
  const withOutput = finals.flat().find((state) => state.output !== undefined);
  if (withOutput && root.output === undefined) {
    return (
      `has output on the final state "${withOutput.key}" but none at the machine's root, so XState would drop it. ` +
      'Add output: ({ event }) => event.output to the root'
    );
  }
  return undefined;
}

/** The tasks among a module's exports, by name. An exported base class of another task may lack a job body. */
export function findTasks(exported: readonly unknown[]): Map<string, TaskDefinition> {
  const classes = [...new Set(exported.filter(isTaskClass))];
  const isOnlyABase = (task: TaskClass): boolean =>
    classes.some((other) => other.prototype instanceof task) && !hasJobBody(new task());
  const tasks = new Map<string, TaskDefinition>();
  for (const definition of classes.filter((task) => !isOnlyABase(task)).map(defineTask)) {
    if (tasks.has(definition.name)) {
      throw new GridError('INVALID_TASK', `Two tasks are named "${definition.name}". Rename one with @GridTaskName.`);
    }
    tasks.set(definition.name, definition);
  }
  return tasks;
}

function hasJobBody(task: TaskInstance): boolean {
  return Boolean(task.execute ?? task.actor);
}
