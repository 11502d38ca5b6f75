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

/** The event of a state's `always` transitions. */
export const EVENTLESS = '';

/** The child actor that a state invokes. */
export interface Invocation {
  readonly id: string;
  readonly src: string;
  readonly input: DirectCall;
}

const directOf = (call: unknown): DirectCall | undefined => (call as { direct?: DirectCall } | undefined)?.direct;

/** A state of a flat machine. */
export class Step {
  readonly state: string;
  /** Whether it has `always` transitions, which are tried on entering it and after every event. */
  readonly isTransient: boolean;
  readonly invocation: Invocation | undefined;
  /** Whether entering it sets off no action, and no timer but one that limits the wait for its child. */
  readonly #isPlain: boolean;
  readonly #chart: Chart<AnyStateMachine>;
  readonly #node: AnyStateNode;
  readonly #moves = new Map<string, readonly Move[]>();
  /** A state mostly gets one type of event. */
  #lastType: string | undefined;
  #lastMoves: readonly Move[] = [];

  constructor(chart: Chart<AnyStateMachine>, state: string) {
    const node = chart.machine.root.states[state] as AnyStateNode;
    const [invoke, ...moreInvokes] = node.invoke;
    const input = directOf(invoke?.input);
    this.#chart = chart;
    this.#node = node;
    this.state = state;
    this.isTransient = node.always !== undefined;
    this.invocation = invoke && input && { id: invoke.id, src: String(invoke.src), input };
    this.#isPlain = this.invocation
      ? !node.config.entry && !node.config.exit && moreInvokes.length === 0
      : !node.entry.length && !node.exit.length && !invoke;
  }

  sibling(state: string): Step {
    return this.#chart.step(state);
  }

  /** The transitions for an event, in the order in which XState tries them. */
  movesFor(type: string): readonly Move[] {
    if (type !== this.#lastType) {
      this.#lastMoves = this.#moves.get(type) ?? this.#learn(type);
      this.#lastType = type;
    }
    return this.#lastMoves;
  }

  #learn(type: string): readonly Move[] {
    const needsInterpreter = this.isTransient && type !== EVENTLESS;
    const moves = needsInterpreter
      ? [NEEDS_INTERPRETER]
      : this.#transitionsFor(type).map((each) => this.#moveFor(each));
    this.#moves.set(type, moves);
    return moves;
  }

  #transitionsFor(type: string): readonly AnyTransitionDefinition[] {
    const source = this.#node;
    if (type === EVENTLESS) return source.always ?? [];
    return source.type === 'final' ? [] : [source, source.machine.root].flatMap((on) => on.transitions.get(type) ?? []);
  }

  #moveFor(transition: AnyTransitionDefinition): Move {
    const { implementations } = this.#chart.machine;
    const guard = directOf(implementations.guards[String(transition.guard)]);
    if (transition.guard && !guard) return NEEDS_INTERPRETER;
    const actions = transition.actions.flatMap((name) => directOf(implementations.actions[String(name)]) ?? []);
    const to = this.sibling(transition.target?.[0]?.key ?? this.state);
    // XState tells nobody of a state that only routes, so such a state is left to it.
    const onlyRoutes = to.#node.always?.some((always) => !always.guard);
    const isDirect = actions.length === transition.actions.length && this.#isPlain && to.#isPlain && !onlyRoutes;
    return { guard, actions, to: isDirect ? to : undefined };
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
