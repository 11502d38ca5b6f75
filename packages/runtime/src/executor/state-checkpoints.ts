import { isDeepStrictEqual } from 'node:util';
import { type Clock, GridError, hasCode, isMachine, type JobContext } from '@rekindle/core';
import { isPlainObject } from '@rekindle/protocol';
import type { ActorOptions, AnyActor, AnyActorLogic, AnyEventObject, InspectionEvent, Snapshot } from 'xstate';
import { type TreeNode, treeOf } from './actor-tree.js';

const KEY = 'rekindle.state';
/** Stands for the `job`, which belongs to one attempt, wherever the machine has kept it. */
const JOB = '\0rekindle.job';
const JOB_SIGNAL = '\0rekindle.job.signal';

/** Part of the stored format. */
interface SavedState {
  readonly snapshot: Snapshot<unknown>;
  /** XState's own snapshot leaves these out. */
  readonly timers: readonly {
    readonly source: readonly string[];
    readonly target: readonly string[];
    readonly event: AnyEventObject;
    readonly id: string;
    readonly dueAt: number;
  }[];
}

/** Copies arrays and plain objects, with `swaps` applied throughout. */
function swapped(value: unknown, swaps: Map<unknown, unknown>): unknown {
  if (swaps.has(value)) return swaps.get(value);
  if (typeof value !== 'object' || value === null || !(Array.isArray(value) || isPlainObject(value))) return value;
  const copy = Array.isArray(value) ? [] : {};
  swaps.set(value, copy);
  const entries = Object.entries(value).map(([key, item]) => [key, swapped(item, swaps)]);
  return Object.defineProperties(copy, Object.getOwnPropertyDescriptors(Object.fromEntries(entries)));
}

/** Saves a job's machine at each state, and resumes it in the last one saved. */
export class StateCheckpoints {
  readonly #job: JobContext;
  readonly #clock: Clock;
  readonly #dueTimes = new WeakMap<object, number>();
  #restored: SavedState | undefined;
  #root: AnyActor | undefined;
  #savedStates: unknown;
  /** Resolves once the latest state is stored. */
  #saving: Promise<void> = Promise.resolve();
  #fail: (error: unknown) => void = () => {};

  constructor(job: JobContext, clock: Clock) {
    this.#job = job;
    this.#clock = clock;
  }

  async load(): Promise<Pick<ActorOptions<AnyActorLogic>, 'snapshot' | 'inspect'>> {
    const swaps = new Map<unknown, unknown>([
      [JOB, this.#job],
      [JOB_SIGNAL, this.#job.signal],
    ]);
    this.#restored = swapped(await this.#job.loadCheckpoint(KEY), swaps) as SavedState | undefined;
    return { snapshot: this.#restored?.snapshot, inspect: (event) => this.#inspect(event) };
  }

  /** Starts the machine, and arms the timers that it had when it was saved. */
  start(root: AnyActor, fail: (error: unknown) => void): void {
    this.#root = root;
    this.#fail = fail;
    const tree = treeOf(root.start());
    const at = (path: readonly string[]) => tree.find((node) => isDeepStrictEqual(node.path, path))?.actor;
    for (const { source, target, event, id, dueAt } of this.#restored?.timers ?? []) {
      const [from, to] = [at(source), at(target)];
      if (from && to) root.system.scheduler.schedule(from, to, event, Math.max(0, dueAt - this.#clock.now()), id);
    }
  }

  #inspect(event: InspectionEvent): void {
    if (event.type === '@xstate.actor') this.#holdUntilSaved(event.actorRef as AnyActor);
    if (event.type !== '@xstate.snapshot') return;
    // By then the whole tree has finished with the event.
    queueMicrotask(() => {
      try {
        this.#saveIfMoved();
      } catch (error) {
        this.#fail(error);
      }
    });
  }

  /** A state's work starts only once the state is stored, so that a crash in it never repeats the state before. */
  #holdUntilSaved(child: AnyActor): void {
    const logic: AnyActorLogic = child.logic;
    if (!child._parent || !logic.start || isMachine(logic)) return;
    let begin: (() => void) | undefined;
    const release = (): void => {
      const start = begin;
      begin = undefined;
      start?.();
    };
    child.logic = {
      ...logic,
      start: (snapshot, scope) => {
        begin = () => logic.start?.(snapshot, scope);
        Promise.resolve()
          .then(() => {
            this.#saveIfMoved();
            return this.#saving;
          })
          .then(() => {
            try {
              release();
            } catch (error) {
              child._parent?.send({ type: `xstate.error.actor.${child.id}`, error, actorId: child.id });
            }
          }, this.#fail);
      },
      transition: (snapshot, event, scope) => {
        if (begin && event.type === 'xstate.stop') {
          begin = undefined;
          return { ...snapshot, status: 'stopped' };
        }
        release();
        return logic.transition(snapshot, event, scope);
      },
    } satisfies AnyActorLogic;
  }

  #saveIfMoved(): void {
    if (this.#root?.getSnapshot().status !== 'active') return;
    const tree = treeOf(this.#root);
    const scheduled = Object.values(this.#root.system.getSnapshot()._scheduledEvents);
    // A state that is entered again has the same name, but new children or timers.
    const dueTimes = scheduled.map((timer) => this.#dueTimeOf(timer));
    const states = [dueTimes, tree.map(({ actor }) => [actor.sessionId, actor.getSnapshot().value])];
    if (isDeepStrictEqual(states, this.#savedStates)) return;
    this.#savedStates = states;
    refuseInlineChildren(tree);
    const pathOf = (wanted: unknown) => tree.find(({ actor }) => actor === wanted)?.path ?? [];
    const timers = scheduled.map(({ source, target, event, id }, at) => ({
      source: pathOf(source),
      target: pathOf(target),
      event,
      id,
      dueAt: dueTimes[at] as number,
    }));
    const swaps = new Map<unknown, unknown>([
      [this.#job, JOB],
      [this.#job.signal, JOB_SIGNAL],
    ]);
    const state = swapped({ snapshot: this.#root.getPersistedSnapshot(), timers } satisfies SavedState, swaps);
    this.#saving = this.#job.saveCheckpoint(KEY, state).catch((error) => {
      // A backup copy has taken over the checkpoints, and this copy may still win the race without them.
      if (!hasCode(error, 'CHECKPOINT_REFUSED')) throw error;
    });
    this.#saving.catch(this.#fail);
  }

  /** XState stamps timers with the wall clock, which need not be ours. */
  #dueTimeOf(timer: { readonly delay: number }): number {
    const dueAt = this.#dueTimes.get(timer) ?? this.#clock.now() + timer.delay;
    this.#dueTimes.set(timer, dueAt);
    return dueAt;
  }
}

function refuseInlineChildren(tree: readonly TreeNode[]): void {
  const inline = tree.slice(1).find(({ actor }) => typeof actor.src !== 'string');
  if (!inline) return;
  throw new GridError(
    'INVALID_TASK',
    `Cannot checkpoint the child actor "${inline.path.join('.')}", which was spawned from inline logic. ` +
      'Name the logic in setup({ actors }), and spawn it by that name.',
  );
}
