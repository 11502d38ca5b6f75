import { describe, expect, test } from 'vitest';
import { createActor, createMachine, SimulatedClock, sendTo } from 'xstate';
import { GridError, JobFailoverError } from '../errors.js';
import type { JobEvent } from './job-events.js';
import { Run } from './run.js';

const [A, B, C] = ['A', 'B', 'C'].map((id) => ({ id, name: id, attributes: {} })) as [any, any, any];
const moveMe = new JobFailoverError('Move me.');

/** A run of `jobs` jobs that sums their values. `take()` gives the commands that have come out since it was last called. */
function runOf(jobs: number, { options = {}, result, answers = [], start = true }: any = {}) {
  const out: string[] = [];
  const journal: [number, JobEvent][] = [];
  const questions: any[] = [];
  const grid = {
    nodes: [A, B, C],
    usedNodes: new Set<string>(),
    random: () => 0,
    now: () => 0,
    standingOf: (id: string) => (grid.nodes.some((node) => node.id === id) ? ('live' as const) : ('gone' as const)),
    balance: () => null,
    explainNoNodes: () => 'No nodes.',
  };
  const policy = createMachine({
    initial: 'done',
    states: { done: { type: 'final' } },
    context: ({ input }) => ({ asked: questions.push(input) }),
    output: () => answers.shift(),
  });
  const clock = new SimulatedClock();
  const run: Run = new Run(
    {
      id: 't',
      name: 'Sum',
      options,
      policy: { name: 'scripted', spi: policy as any },
      policyTimeout: 99,
      topologyWait: 50,
    },
    {
      judges: result !== undefined,
      folds: true,
      result: result ?? (() => undefined),
      initial: () => 0,
      fold: (sum: any, value: any) => out.push(`fold ${value}`) && sum + value,
      isEnough: () => false,
      decode: (encoded) => encoded,
    },
    grid,
    {
      place: (job) =>
        out.push(`place ${job.index} by ${job.chooser}${job.chosenNode ? ` on ${job.chosenNode.id}` : ''}`),
      placeBackup: (job, avoided) => out.push(`back up ${job.index}, not on ${avoided.map(({ id }) => id)}`),
      recordOutcome(index, event, recorded) {
        const { number, node } = event.attempt;
        journal.push([index, { ...event, attempt: { number, node }, recorded }]);
      },
      recordDrop: (index, error) =>
        journal.push([index, error ? { type: 'GIVE_UP', error } : { type: 'SKIP', recorded: 'skip' }]),
      moved: ({ index, from, to }) => out.push(`move ${index} from ${from.id} to ${to?.id ?? 'nowhere'}`),
      reduce: (sum, failures) => out.push(`reduce ${sum}${failures.map(({ index }) => ` without ${index}`).join('')}`),
      ended: () => out.push(`end ${run.task.error?.code}`),
      interpreterOptions: () => ({ clock }),
      wants: () => false,
      ...{ attemptEnded() {}, valueAccepted() {}, emit() {}, changed() {} },
    },
  );
  for (let index = 0; index < jobs; index++) run.addJob(index, 8);
  run.endSplit();
  if (start) run.task.send({ type: 'START' });
  const take = () => out.splice(0);

  /** Sends a job to a node, and gives the ways in which that attempt can end. */
  function dispatch(index: number, node: any) {
    const job = run.job(index)!;
    const attempt = {
      number: job.underWay.nextNumber,
      node,
      withdraw: () => out.push(`withdraw ${index} from ${node.id}`),
    };
    job.send({ type: 'DISPATCH', attempt });
    take();
    const end = (event: object) => {
      job.send({ attempt, ...event } as JobEvent);
      return take();
    };
    return {
      number: attempt.number,
      gives: (value: number) => end({ type: 'VALUE', value, encoded: value, bytes: 8 }),
      fails: (cause: string, error: Error = moveMe, more = {}) => end({ type: 'FAILURE', cause, error, ...more }),
      returns: () => end({ type: 'RETURN' }),
    };
  }
  return { run, grid, clock, journal, questions, take, dispatch };
}

describe('values', () => {
  test('are folded in split order, with no interpreter, and the last one ends the run', () => {
    const { run, take, dispatch } = runOf(2);
    expect(take()).toEqual(['place 0 by balancer', 'place 1 by balancer']);
    const jobs = run.jobs();
    const [first, second] = [dispatch(0, A), dispatch(1, B)];
    expect(second.gives(20)).toEqual([]);
    expect(first.gives(1)).toEqual(['fold 1', 'fold 20', 'reduce 21']);
    expect([...jobs, run.task].map(({ isLive }) => isLive)).toEqual([false, false, false]);
  });

  test.each([
    ['SKIP', []],
    ['FAILOVER', ['move 0 from A to C', 'place 0 by policy on C']],
    ['REDUCE', ['fold 7', 'withdraw 1 from B', 'reduce 7']],
    ['nonsense', ['withdraw 0 from A', 'withdraw 1 from B', 'end INVALID_TASK']],
  ])('that result() answers with %s give %j, and it is asked once', (answer, commands) => {
    let asked = 0;
    const { dispatch } = runOf(2, { result: () => ++asked && answer, answers: [C] });
    dispatch(1, B);
    expect([dispatch(0, A).gives(7), asked]).toEqual([commands, 1]);
  });
});

describe('a failure', () => {
  test('of the node goes to the policy, and the next attempt has the next number', () => {
    const { dispatch, questions } = runOf(1, { answers: [B] });
    expect(dispatch(0, A).fails('node-left')).toEqual(['move 0 from A to B', 'place 0 by policy on B']);
    expect(questions).toMatchObject([{ jobResult: { attempt: 1, node: A }, attempts: [{ cause: 'node-left' }] }]);
    expect(dispatch(0, B).number).toBe(2);
  });

  test('that the job threw ends the task, and withdraws the other jobs', () => {
    const { dispatch } = runOf(2);
    dispatch(1, B);
    expect(dispatch(0, A).fails('exception', new Error('Broken.'))).toEqual(['withdraw 1 from B', 'end JOB_FAILED']);
  });

  test('under partialResults drops only that job, unless its value could not be sent', () => {
    const options = { partialResults: true };
    expect(runOf(1, { options }).dispatch(0, A).fails('exception', new Error('Broken.'))).toEqual([
      'reduce 0 without 0',
    ]);
    const unsendable = new GridError('NOT_SENDABLE', 'It is a function.', { sending: 'value' });
    expect(runOf(1, { options }).dispatch(0, A).fails('exception', unsendable)).toEqual(['end JOB_FAILED']);
  });

  test('with no node left waits for one, and then for topologyWait', () => {
    const { run, grid, clock, take, dispatch } = runOf(2, { answers: [C] });
    const [first, second] = [dispatch(0, A), dispatch(1, A)];
    grid.nodes = [];
    expect(first.fails('node-left')).toEqual([]);
    grid.nodes = [C];
    run.nodesChanged();
    expect(take()).toEqual(['move 0 from A to C', 'place 0 by policy on C']);
    grid.nodes = [];
    second.fails('node-left');
    dispatch(0, C).fails('node-left');
    run.review(false);
    clock.increment(50);
    expect(take()).toEqual(['end NO_NODES']);
  });
});

describe('a job that is handed back', () => {
  test('is placed again by the balancer, with the same attempt number', () => {
    const { dispatch, questions } = runOf(1);
    expect([dispatch(0, A).returns(), dispatch(0, B).number, questions]).toEqual([['place 0 by balancer'], 1, []]);
  });

  test('goes to its policy if that had placed it, and is not charged', () => {
    const { run, dispatch, questions } = runOf(1, { answers: [B, C] });
    dispatch(0, A).fails('exception');
    expect(dispatch(0, B).returns()).toEqual(['move 0 from B to C', 'place 0 by policy on C']);
    expect(questions[1].jobResult).toMatchObject({ cause: 'rejected', node: B });
    expect([dispatch(0, C).number, run.job(0)!.attempts.length]).toEqual([2, 1]);
  });

  test.each([
    ['handed back', (attempt: any) => attempt.returns(), []],
    ['stolen', (attempt: any) => attempt.fails('rejected', moveMe, { thief: C }), ['move 0 from B to B']],
  ])('stays with the node that its policy chose if it is %s and the policy then refuses', (_, leave, moves) => {
    const { dispatch } = runOf(1, { answers: [B, null] });
    dispatch(0, A).fails('exception');
    expect(leave(dispatch(0, B))).toEqual([...moves, 'place 0 by policy on B']);
  });
});

describe('a backup copy', () => {
  function racing(settings = {}) {
    const scene = runOf(1, settings);
    const first = scene.dispatch(0, A);
    scene.run.job(0)!.send({ type: 'OVERDUE' });
    expect(scene.take()).toEqual(['back up 0, not on A']);
    return { ...scene, first, backup: scene.dispatch(0, B) };
  }

  test('is withdrawn when the first copy wins, and withdraws it when it wins', () => {
    expect(racing().first.gives(1)).toEqual(['fold 1', 'withdraw 0 from B', 'reduce 1']);
    expect(racing().backup.gives(2)).toEqual(['fold 2', 'withdraw 0 from A', 'reduce 2']);
  });

  test('that fails leaves the first copy to win, and is not replaced', () => {
    const { run, take, first, backup } = racing();
    expect(backup.fails('exception', new Error('Broken.'))).toEqual([]);
    run.job(0)!.send({ type: 'OVERDUE' });
    expect([take(), first.gives(1)]).toEqual([[], ['fold 1', 'reduce 1']]);
  });

  test('whose value is refused leaves the first copy to win', () => {
    const { first, backup } = racing({ result: ({ value }: any) => (value < 0 ? 'FAILOVER' : 'WAIT') });
    expect([backup.gives(-1), first.gives(1)]).toEqual([[], ['fold 1', 'reduce 1']]);
  });

  test('counts under maxConcurrentJobs', () => {
    const { run, backup } = racing({ options: { maxConcurrentJobs: 2 } });
    expect(run.isUnderCap).toBe(false);
    backup.returns();
    expect(run.isUnderCap).toBe(true);
  });
});

describe("a job's public actor", () => {
  test.each(['CANCEL', 'SKIP'] as const)(
    'on %s withdraws the attempt, and the task goes on without the job',
    (type) => {
      const { run, take, dispatch } = runOf(2);
      dispatch(0, A);
      run.job(0)!.wake().send({ type });
      expect([take(), dispatch(1, B).gives(5)]).toEqual([['withdraw 0 from A'], ['fold 5', 'reduce 5']]);
      expect(run.progress).toMatchObject({ completed: 1, dropped: 1 });
    },
  );

  test('refuses what only the grid may send, also from sendTo', () => {
    const { run, dispatch } = runOf(1);
    dispatch(0, A);
    const actor: any = run.job(0)!.wake();
    const forged = { type: 'VALUE', attempt: { number: 1, node: A }, value: 1 };
    expect(() => actor.send(forged)).toThrow(
      'Only the grid may send this actor "VALUE". You may send "CANCEL", "SKIP".',
    );
    expect(() => run.task.wake().send({ type: 'REDUCE' })).toThrow('Only the grid');
    createActor(createMachine({ entry: sendTo(() => actor, forged) })).start();
    expect([actor.getSnapshot().value, run.task.state]).toEqual(['dispatched', 'running']);
  });
});

describe('a replay', () => {
  const options = { partialResults: true };

  function recorded() {
    const { run, dispatch, journal } = runOf(6, { options, result: () => undefined, answers: [B, B, null] });
    dispatch(1, A).gives(10);
    dispatch(0, A).fails('crashed');
    dispatch(0, B).gives(1);
    dispatch(2, A).fails('timeout');
    dispatch(3, A).fails('timeout');
    run.job(4)!.wake().send({ type: 'SKIP' });
    return { run, journal };
  }

  test('of what a run recorded rebuilds it, and places nothing until it starts', () => {
    const first = recorded();
    const { run, take, journal } = runOf(6, { options, result: () => undefined, answers: [C], start: false });
    for (const [index, event] of first.journal) run.job(index)!.send(event);
    expect([take(), journal]).toEqual([['fold 1', 'fold 10'], []]);
    expect(run.reducer.snapshot()).toEqual(first.run.reducer.snapshot());
    run.task.send({ type: 'START' });
    expect(take()).toEqual(['place 5 by balancer', 'move 2 from A to C', 'place 2 by policy on C']);
  });

  test('in which result() answers differently fails the task', () => {
    const { run, take } = runOf(6, { options, result: () => 'SKIP', start: false });
    const [[index, event]] = recorded().journal as [[number, JobEvent]];
    run.job(index)!.send(event);
    expect(take()).toEqual(['end NOT_REPEATABLE']);
  });
});
