import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type AnyStateMachine, createActor, createMachine, SimulatedClock } from 'xstate';
import { GridError } from '../errors.js';
import { jobMachine } from '../run/job-machine.js';
import { taskMachine } from '../run/task-machine.js';
import { Chart } from './chart.js';
import { peerMachine } from './peer-machine.js';
import { VirtualActor } from './virtual-actor.js';

/** What guards and policies see. It changes between events, which would expose a memoised guard. */
interface Facts {
  yes: boolean;
  standing: string;
  rejections: number;
  verdict: string;
  reasonToMove: string;
  policy: 'picks' | 'refuses' | 'throws' | 'hangs';
}

interface Subject {
  machine: AnyStateMachine;
  logic(facts: Facts): AnyStateMachine;
  /** What the chart's guards ask and its actions tell. Each action is noted in `done`. */
  situation(facts: Facts, done: string[]): object;
  context(situation: object): any;
  happyPath: string[];
  promptChild?(facts: Facts): AnyStateMachine;
}

const node = { id: 'a', name: 'a', attributes: {} };
const progress = { created: 0, completed: 0, dropped: 0, moves: 0, total: 0 };
const JOB_ACTIONS = [...Object.keys(jobMachine.implementations.actions), 'reroute'];
const FAILURE = new GridError('TASK_FAILED', 'broken');

/** Answers at once, or after a tick of the simulated clock, so that both interpreters run synchronously. */
const policyFor = (facts: Facts, initial: 'thinking' | 'done' = 'thinking') =>
  createMachine({
    initial,
    states: {
      thinking: { after: { 1: { guard: () => facts.policy !== 'hangs', target: 'done' } } },
      done: { type: 'final' },
    },
    output: () => {
      if (facts.policy === 'throws') throw new Error('policy bug');
      return facts.policy === 'picks' ? node : null;
    },
  });

const SUBJECTS: Record<string, Subject> = {
  job: {
    machine: jobMachine,
    logic: (facts) => jobMachine.provide({ actors: { policy: policyFor(facts) as any } }),
    situation: (facts, done) => ({
      ...{ id: 'job', index: 0, taskName: 'task', policyName: 'policy', policyTimeout: 100, topologyWait: 100 },
      ...Object.fromEntries(JOB_ACTIONS.map((name) => [name, () => done.push(name)])),
      attempts: [{ attempt: 1, node, cause: 'rejected' }],
      get reasonToMove() {
        return facts.reasonToMove;
      },
      get rejections() {
        return facts.rejections;
      },
      get destination() {
        return facts.rejections === 2 ? node : undefined;
      },
      get hadBackup() {
        return facts.yes;
      },
      get isOversized() {
        return facts.standing === 'gone';
      },
      explainUnmet: () => 'more',
      verdictOn: () => facts.verdict,
      canAskPolicy: () => facts.yes,
      policyInput: () => ({}),
      standingOf: () => facts.standing,
    }),
    context: (situation) => ({ job: () => situation }),
    happyPath: ['DISPATCH', 'VALUE'],
  },
  task: {
    machine: taskMachine,
    logic: () => taskMachine,
    situation: (_, done) => ({
      ...{ name: 'task', topologyWait: 100, output: 42, explainNoNodes: () => 'none' },
      keepOutput: () => done.push('keepOutput'),
    }),
    context: (situation) => ({ task: () => situation, progress }),
    happyPath: ['START', 'REDUCE', 'FINISH'],
  },
  peer: {
    machine: peerMachine,
    logic: () => peerMachine,
    situation: () => ({}),
    context: () => ({}),
    happyPath: ['UNREACHABLE', 'STILL_UNREACHABLE', 'HEARD', 'SILENT'],
  },
};

SUBJECTS['job with a prompt policy'] = {
  ...SUBJECTS.job!,
  logic: (facts) => jobMachine.provide({ actors: { policy: policyFor(facts, 'done') as any } }),
  // A policy that named a node which had just left, at once and every time, would be asked without end.
  situation: (facts, done) =>
    Object.assign(SUBJECTS.job!.situation(facts, done), {
      standingOf: () => facts.standing.replace('just-left', 'gone'),
    }),
  promptChild: (facts) => policyFor(facts, 'done'),
  happyPath: ['DISPATCH', 'FAILURE', 'DISPATCH', 'VALUE'],
};

/** A virtual actor also tells of this state when it only passes through. */
const withoutPassing = (states: unknown[]) =>
  states.filter((state) => state !== 'awaitingNodes').filter((state, at, kept) => state !== kept[at - 1]);

const newFacts = (): Facts => ({
  yes: true,
  standing: 'live',
  rejections: 1,
  policy: 'picks',
  verdict: 'accept',
  reasonToMove: 'failed',
});

class Virtual extends VirtualActor<AnyStateMachine> {
  readonly clock = new SimulatedClock();
  readonly done: string[] = [];
  readonly visited: unknown[] = [];

  constructor(
    chart: Chart<AnyStateMachine>,
    readonly subject: Subject,
    readonly facts: Facts,
  ) {
    super(chart);
    Object.defineProperties(this, Object.getOwnPropertyDescriptors(subject.situation(facts, this.done)));
  }

  protected logic = () => this.subject.logic(this.facts);
  protected initialContext = () => this.subject.context(this);
  protected interpreterOptions = () => ({ clock: this.clock });
  protected entered = (state: unknown) => void this.visited.push(state);
  protected override errored = () => {};
  protected override promptChild = () => this.subject.promptChild?.(this.facts);
}

function startStock(subject: Subject, facts: Facts) {
  const clock = new SimulatedClock();
  const done: string[] = [];
  const actor = createActor(subject.logic(facts), { input: subject.context(subject.situation(facts, done)), clock });
  const states = [actor.getSnapshot().value];
  actor.subscribe({ next: ({ value }) => value === states.at(-1) || states.push(value), error() {} });
  return { actor: actor.start(), clock, states, done };
}

function summary({ status, value, output, error, context }: any) {
  const { job: _job, task: _task, ...data } = context;
  return { status, value, output, error, data };
}

describe.each(Object.entries(SUBJECTS))('a virtual actor of the %s chart', (_, subject) => {
  const { machine } = subject;
  const allTypes = machine.events.filter((type) => !type.startsWith('xstate.'));
  const step = fc.record({
    // Mostly an event that the current state handles, or a walk would rarely get far.
    stray: fc.option(fc.constantFrom(...allTypes, 'UNKNOWN'), { freq: 2 }),
    pick: fc.nat(),
    wait: fc.constantFrom(0, 0, 1, 1, 20, 100),
    wake: fc.nat(30).map((roll) => roll === 7),
    facts: fc.record<Facts>({
      yes: fc.boolean(),
      standing: fc.constantFrom('live', 'live', 'live', 'just-left', 'gone', 'unknown'),
      rejections: fc.nat(2),
      verdict: fc.constantFrom('accept', 'skip', 'fail', 'finish', 'unjudged', 'failover', 'failover', 'failover'),
      reasonToMove: fc.constantFrom('failed', 'failed', 'stolen', 'handed-back'),
      policy: fc.constantFrom('picks', 'picks', 'picks', 'refuses', 'throws', 'hangs'),
    }),
  });

  test('agrees with the stock interpreter on random event sequences, which reach every state', () => {
    // Shared, so that later walks take the transitions that earlier ones memoised.
    const chart = new Chart(machine);
    const reached = new Set<unknown>();
    fc.assert(
      fc.property(fc.array(step, { maxLength: 20, size: 'max' }), (steps) => {
        const facts = newFacts();
        const virtual = new Virtual(chart, subject, facts);
        const stock = startStock(subject, facts);
        for (const { stray, pick, wait, wake, facts: now } of steps) {
          Object.assign(facts, now);
          const handled = machine.states[String(virtual.state)]!.ownEvents.filter((type) => allTypes.includes(type));
          const type = stray ?? handled[pick % handled.length] ?? 'UNKNOWN';
          const event = { type, ms: pick, progress: { ...progress, created: pick }, error: FAILURE };
          if (wake) virtual.wake();
          virtual.send(event);
          if (stock.actor.getSnapshot().status === 'active') stock.actor.send(event);
          virtual.clock.increment(wait);
          stock.clock.increment(wait);
          if (virtual.state !== stock.actor.getSnapshot().value) throw new Error(`They differ after ${type}.`);
        }
        expect(virtual.done).toEqual(stock.done);
        expect(withoutPassing(virtual.visited)).toEqual(withoutPassing(stock.states.slice(1)));
        expect(summary(virtual.wake().getSnapshot())).toEqual(summary(stock.actor.getSnapshot()));
        for (const state of stock.states) reached.add(state);
      }),
      { seed: 20_007, numRuns: 600 },
    );
    // No actor rests in a state that only routes.
    expect(reached).toEqual(new Set(Object.keys(machine.states).filter((state) => state !== 'checkingAnswer')));
  });

  test('takes the usual path with no interpreter', () => {
    const facts = { ...newFacts(), rejections: 0 };
    const virtual = new Virtual(new Chart(machine), subject, facts);
    for (const type of subject.happyPath) {
      facts.verdict = type === 'FAILURE' ? 'failover' : 'accept';
      virtual.send({ type });
    }
    expect([machine.states[String(virtual.state)]!.type, virtual.isLive]).toEqual(['final', false]);
  });
});
