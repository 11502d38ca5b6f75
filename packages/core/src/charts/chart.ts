import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

type DirectCall = (subject: never, event: never) => unknown;

/**
 * Makes guards and actions that need only the event and the object that the chart is about. XState reaches that
 * object through the chart's context. A virtual actor is that object, and calls them with no interpreter.
 */
export function directCalls<TContext, TEvent, TSubject>(subjectOf: (context: TContext) => TSubject) {
  return <TAnswer, TMeant extends TEvent = TEvent>(direct: (subject: TSubject, event: TMeant) => TAnswer) =>
    Object.assign(
      ({ context, event }: { context: TContext; event: TEvent }) => direct(subjectOf(context), event as TMeant),
      { direct },
    );
}

/** One of a state's transitions, in the form that a virtual actor takes it. */
export interface Move {
  readonly guard: DirectCall | undefined;
  readonly actions: readonly DirectCall[];
  /** `undefined` if only an interpreter can take it. */
  readonly to: Step | undefined;
}

const NEEDS_INTERPRETER: Move = { guard: undefined, actions: [], to: undefined };

/** Whether entering or leaving the state sets off nothing: no action, timer, child actor or further transition. */
function isInert(state: AnyStateNode): boolean {
  return !state.entry.length && !state.exit.length && !state.invoke.length && !state.always;
}

/** A state of a flat machine. */
export class Step {
  readonly state: string;
  readonly #chart: Chart<AnyStateMachine>;
  readonly #moves = new Map<string, readonly Move[]>();

  constructor(chart: Chart<AnyStateMachine>, state: string) {
    this.#chart = chart;
    this.state = state;
  }

  sibling(state: string): Step {
    return this.#chart.step(state);
  }

  /** The transitions for an event, in the order in which XState tries them. */
  movesFor(type: string): readonly Move[] {
    return this.#moves.get(type) ?? this.#learn(type);
  }

  #learn(type: string): readonly Move[] {
    const { root } = this.#chart.machine;
    const source = root.states[this.state] as AnyStateNode;
    const transitions = source.type === 'final' ? [] : [source, root].flatMap((on) => on.transitions.get(type) ?? []);
    const moves = transitions.map((transition) => this.#moveFor(source, transition));
    this.#moves.set(type, moves);
    return moves;
  }

  #moveFor(source: AnyStateNode, transition: AnyTransitionDefinition): Move {
    const { implementations } = this.#chart.machine;
    const directOf = (named: object, name: unknown): DirectCall | undefined => Reflect.get(named, String(name))?.direct;
    const guard = directOf(implementations.guards, transition.guard);
    if (transition.guard && !guard) return NEEDS_INTERPRETER;
    const actions = transition.actions.flatMap((name) => directOf(implementations.actions, name) ?? []);
    const [target = source] = transition.target ?? [];
    const isDirect = actions.length === transition.actions.length && isInert(source) && isInert(target);
    return { guard, actions, to: isDirect ? this.sibling(target.key) : undefined };
  }
}

/** A flat machine, with its transitions looked up once for all of its virtual actors. */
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
