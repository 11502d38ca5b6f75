import {
  type Actor,
  type ActorOptions,
  type AnyStateMachine,
  type AnyStateNode,
  type ContextFrom,
  createActor,
  type EventFromLogic,
  type StateValueFrom,
  transition,
} from 'xstate';

/** A state of a flat machine, with the outcome of each event that has been tried in it. */
export class Step {
  /** `null` marks an event that needs an interpreter. */
  readonly #next = new Map<string, Step | null>();
  readonly #chart: Chart<AnyStateMachine>;
  readonly state: string;

  constructor(chart: Chart<AnyStateMachine>, state: string) {
    this.#chart = chart;
    this.state = state;
  }

  sibling(state: string): Step {
    return this.#chart.step(state);
  }

  /** What XState answered before, or `undefined` if it has not been asked. */
  known(type: string): Step | null | undefined {
    return this.#next.get(type);
  }

  /** Asks XState, unless the answer could differ from one actor to the next. */
  learn(type: string, context: object): Step | null {
    const { machine } = this.#chart;
    let next: Step | null = null;
    const source: AnyStateNode | undefined = machine.root.states[this.state];
    if (source?.type === 'final') next = this;
    else if (source && isPlain(source, type)) {
      const [snapshot] = transition(machine, machine.resolveState({ value: this.state, context }), { type });
      next = this.sibling(snapshot.value);
    }
    this.#next.set(type, next);
    return next;
  }
}

/** Whether an event only changes the state's name: no guard, action, timer or child actor is involved. */
function isPlain(source: AnyStateNode, type: string): boolean {
  const candidates = source.transitions.get(type) ?? source.machine.root.transitions.get(type) ?? [];
  const isInert = (state: AnyStateNode): boolean =>
    !state.entry.length && !state.exit.length && !state.invoke.length && !state.always;
  return (
    isInert(source) &&
    candidates.every(({ guard, actions, target }) => !guard && !actions.length && (target ?? []).every(isInert))
  );
}

/** A flat machine, and the memo of its plain transitions that all of its virtual actors share. */
export class Chart<TMachine extends AnyStateMachine> {
  readonly machine: TMachine;
  readonly initial: Step;
  readonly #steps = new Map<string, Step>();

  constructor(machine: TMachine) {
    this.machine = machine;
    this.initial = this.step(String(machine.config.initial));
  }

  step(state: string): Step {
    const step = this.#steps.get(state) ?? new Step(this, state);
    this.#steps.set(state, step);
    return step;
  }
}

export type InterpreterOptions = Pick<ActorOptions<AnyStateMachine>, 'id' | 'clock' | 'inspect'>;

/**
 * An actor that costs one field while it takes plain transitions, which it looks up in its chart's
 * memo. At the first event that needs more, it becomes a real XState interpreter in the same state.
 */
export abstract class VirtualActor<TMachine extends AnyStateMachine> {
  #step: Step;
  #interpreter: Actor<TMachine> | undefined;

  constructor(chart: Chart<TMachine>) {
    this.#step = chart.initial;
  }

  /** The chart's machine, or one that `provide` made from it. */
  protected abstract logic(): TMachine;
  /** XState walks a restored context, so it should reach the shell only through functions. */
  protected abstract initialContext(): ContextFrom<TMachine>;
  protected abstract interpreterOptions(): InterpreterOptions;
  /** Performs what the chart decided. Events sent from here may be handled only after it returns. */
  protected abstract entered(state: StateValueFrom<TMachine>): void;

  get state(): StateValueFrom<TMachine> {
    return this.#step.state as StateValueFrom<TMachine>;
  }

  get isLive(): boolean {
    return this.#interpreter !== undefined;
  }

  send(event: EventFromLogic<TMachine>): void {
    if (!this.#interpreter) {
      const known = this.#step.known(event.type);
      const next = known === undefined ? this.#step.learn(event.type, this.initialContext()) : known;
      if (next) {
        this.#moveTo(next);
        return;
      }
    }
    const interpreter = this.wake();
    if (this.snapshot().status === 'active') interpreter.send(event);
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
    const interpreter = createActor(logic, { ...this.interpreterOptions(), snapshot });
    this.#interpreter = interpreter as Actor<TMachine>;
    interpreter.subscribe({
      next: ({ value }) => this.#moveTo(this.#step.sibling(value)),
      error: (error) => this.errored(error),
    });
    interpreter.start();
    return this.#interpreter;
  }

  protected snapshot(): { readonly status: string; readonly context: ContextFrom<TMachine> } {
    return this.wake().getSnapshot();
  }

  /** The interpreter stopped with an error. */
  protected errored(error: unknown): void {
    throw error;
  }

  #moveTo(next: Step): void {
    if (next === this.#step) return;
    this.#step = next;
    this.entered(next.state as StateValueFrom<TMachine>);
  }
}
