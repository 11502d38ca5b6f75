import {
  type Actor,
  type ActorOptions,
  type AnyActorLogic,
  type AnyEventObject,
  type AnyStateMachine,
  type ContextFrom,
  createActor,
  type EventFromLogic,
  type StateValueFrom,
} from 'xstate';
import { GridError } from '../errors.js';
import { quoted } from '../settings.js';
import { type Chart, EVENTLESS, type Invocation, type Move, type Step } from './chart.js';

export type InterpreterOptions = Pick<ActorOptions<AnyStateMachine>, 'id' | 'clock' | 'inspect'>;

/** The events that came through `VirtualActor.send`, and so from the grid. */
const ownEvents = new WeakSet<object>();
const guardedMachines = new WeakMap<AnyStateMachine, AnyStateMachine>();

/** `sendTo` in a user's machine bypasses an actor's `send`, so the logic itself ignores what only the grid may send. */
function ignoringStrangers(machine: AnyStateMachine, open: readonly string[]): AnyStateMachine {
  const known = guardedMachines.get(machine);
  if (known) return known;
  const transition: AnyStateMachine['transition'] = (snapshot, event, scope) =>
    ownEvents.has(event) || open.includes(event.type) || event.type.startsWith('xstate.')
      ? machine.transition(snapshot, event, scope)
      : snapshot;
  const guarded = Object.assign(Object.create(machine), { transition });
  guardedMachines.set(machine, guarded);
  return guarded;
}

/**
 * An actor that is only a pointer to a state of its chart, for as long as its transitions need nothing but
 * `directCalls`. At the first one that needs more, it becomes a real XState interpreter in the same state.
 */
export abstract class VirtualActor<TMachine extends AnyStateMachine> {
  #step: Step;
  #interpreter: Actor<TMachine> | undefined = undefined;
  #isMoving = false;
  /** Events that were sent in the middle of a transition. As in XState, they wait for its end. */
  #queued: EventFromLogic<TMachine>[] | undefined = undefined;

  constructor(chart: Chart<TMachine>) {
    this.#step = chart.initial;
  }

  /** The chart's machine, or one that `provide` made from it. */
  protected abstract logic(): TMachine;
  /** XState walks a restored context, so it should reach the shell only through functions. */
  protected abstract initialContext(): ContextFrom<TMachine>;
  protected abstract interpreterOptions(): InterpreterOptions;
  /** Performs what the chart decided by entering `state`. */
  protected abstract entered(state: StateValueFrom<TMachine>, previous: StateValueFrom<TMachine>): void;

  /** The types of event that users may send to the real actor. */
  protected openEvents(): readonly string[] {
    return [];
  }

  /**
   * The logic that the chart invokes as `src`, if it is sure to end without waiting for anything. Such a child needs no
   * parent and no time limit, so it is started with no interpreter for this actor.
   */
  protected promptChild(_src: string): AnyActorLogic | undefined {
    return undefined;
  }

  get state(): StateValueFrom<TMachine> {
    return this.#step.state as StateValueFrom<TMachine>;
  }

  get isLive(): boolean {
    return this.#interpreter !== undefined;
  }

  send(event: EventFromLogic<TMachine>): void {
    if (this.#isMoving) {
      this.#queued ??= [];
      this.#queued.push(event);
    } else if (this.#interpreter || !this.#moveDirectly(event)) {
      const interpreter = this.wake();
      ownEvents.add(event);
      if (this.snapshot().status === 'active') Object.getPrototypeOf(interpreter).send.call(interpreter, event);
    }
  }

  /** The real actor behind this one. */
  wake(): Actor<TMachine> {
    if (this.#interpreter) return this.#interpreter;
    const logic: AnyStateMachine = this.logic();
    const { output, states } = logic.root;
    const value = this.#step.state;
    const context = this.initialContext();
    const isDone = states[value]?.type === 'final' && typeof output === 'function';
    const snapshot = logic.resolveState({ value, context, output: isDone ? output({ context } as never) : undefined });
    const options = { ...this.interpreterOptions(), snapshot };
    const interpreter = createActor(ignoringStrangers(logic, this.openEvents()), options);
    interpreter.send = (event) => this.#sendForUser(event);
    this.#interpreter = interpreter as Actor<TMachine>;
    interpreter.subscribe({
      next: ({ value }) => this.#follow(this.#step.sibling(value)),
      error: (error) => this.errored(error),
    });
    interpreter.start();
    return this.#interpreter;
  }

  /** Stops the real actor, if there is one, in the state that it is in. */
  halt(): void {
    if (this.#interpreter) Object.getPrototypeOf(this.#interpreter).stop.call(this.#interpreter);
  }

  protected snapshot(): { readonly status: string; readonly context: ContextFrom<TMachine> } {
    // A handle overrides the actor's own methods.
    const interpreter = this.wake();
    return Object.getPrototypeOf(interpreter).getSnapshot.call(interpreter);
  }

  /** The interpreter stopped with an error. */
  protected errored(error: unknown): void {
    throw error;
  }

  #sendForUser(event: AnyEventObject): void {
    const open = this.openEvents();
    if (!open.includes(event?.type)) {
      const message = `Only the grid may send this actor ${JSON.stringify(event?.type)}. You may send ${quoted(open)}.`;
      throw new GridError('INVALID_EVENT', message);
    }
    this.send(event as EventFromLogic<TMachine>);
  }

  /** Says whether the event has been handled. */
  #moveDirectly(event: EventFromLogic<TMachine>): boolean {
    const from = this.#step;
    this.#isMoving = true;
    let handled = true;
    try {
      const moves = from.movesFor(event.type);
      for (let at = 0; at < moves.length; at++) {
        const move = moves[at] as Move;
        if (move.guard && !move.guard(this as never, event as never)) continue;
        handled = this.#take(move, from, event);
        break;
      }
    } catch (error) {
      // No caller sent the events of these states, so none would hear of it.
      if (!from.isTransient && !from.invocation) throw error;
      this.errored(error);
    } finally {
      this.#isMoving = false;
    }
    const queued = this.#queued;
    if (!queued) return handled;
    this.#queued = undefined;
    for (const next of handled ? queued : [event, ...queued]) this.send(next);
    return true;
  }

  /** Says whether it could. */
  #take({ actions, to }: Move, from: Step, event: EventFromLogic<TMachine>): boolean {
    // A guard may call the user's code, which may have asked for the real actor.
    if (!to || this.#interpreter) return false;
    const invocation = to === from ? undefined : to.invocation;
    const child = invocation && this.promptChild(invocation.src);
    if (invocation && !child) return false;
    this.#step = to;
    for (let at = 0; at < actions.length; at++) actions[at]?.(this as never, event as never);
    if (to.isTransient) this.#queued = [{ type: EVENTLESS } as EventFromLogic<TMachine>, ...(this.#queued ?? [])];
    if (child) this.#invoke(child, invocation);
    if (to !== from) this.entered(to.state as StateValueFrom<TMachine>, from.state as StateValueFrom<TMachine>);
    return true;
  }

  /** Its end comes back as the event that XState would have sent. */
  #invoke(logic: AnyActorLogic, { id, input }: Invocation): void {
    const tell = (how: string, fields: object): void =>
      this.send({ type: `xstate.${how}.actor.${id}`, ...fields } as EventFromLogic<TMachine>);
    const child = createActor(logic, { id, input: input(this as never, undefined as never) });
    child.subscribe({
      complete: () => tell('done', { output: child.getSnapshot().output }),
      error: (error) => tell('error', { error }),
    });
    child.start();
  }

  #follow(next: Step): void {
    const previous = this.#step;
    if (next === previous) return;
    this.#step = next;
    this.entered(next.state as StateValueFrom<TMachine>, previous.state as StateValueFrom<TMachine>);
  }
}
