import type { JobMove, NodeDeparture, NodeReport, TaskReport } from 'rekindle';
import { expect, test } from 'vitest';
import { Recorder } from './recorder.js';
import { HISTORY_MS } from './view.js';

const idle = {
  attributes: {},
  draining: false,
  tasks: [],
  slots: 4,
  running: 0,
  waiting: 0,
  failed: 0,
  startedAt: 0,
  release: '1.0.0',
};
const node = (id: string, facts: Partial<NodeReport> = {}) => ({ ...idle, id, name: id, finished: 0, ...facts });

function task(id: string, completed: number, facts: Partial<TaskReport> = {}): TaskReport {
  const progress = { created: completed, completed, dropped: 0, moves: 0, total: 10_000 };
  const rest = {
    durable: false,
    policy: 'always',
    jobStates: {},
    moves: [],
    moveCounts: {},
    failures: [],
    error: undefined,
  };
  const origin = { id: 'origin', name: 'origin' };
  return {
    id,
    run: id,
    name: id,
    state: 'running',
    condition: 'running',
    origin,
    startedAt: 0,
    endedAt: undefined,
    progress,
    ...rest,
    ...facts,
  };
}

function move(index: number, at: number, from = 'a', to = 'b'): JobMove {
  const why = { cause: 'node-left', stolen: false, reason: undefined, policy: 'always' } as const;
  return { index, at, attempt: 1, from: node(from), to: node(to), ...why };
}

const poll = (nodes: NodeReport[], tasks: TaskReport[] = [], departures: NodeDeparture[] = []) => ({
  nodes,
  tasks,
  departures,
});

test('load is kept as spans, with a gap where nobody watched', () => {
  const recorder = new Recorder();
  for (const [at, running] of Object.entries({ 0: 4, 500: 4, 1000: 1, 60000: 2, 60500: 2 })) {
    recorder.record(Number(at), poll([node('a', { running })]));
  }
  expect(recorder.picture().lanes[0]!.spans).toEqual([
    [0, 500, 1],
    [500, 1000, 0.25],
    [60_000, 60_500, 0.5],
  ]);
});

test('a node with no slots is idle, and one whose jobs all fall between samples is not', () => {
  const recorder = new Recorder();
  for (const at of [0, 500]) recorder.record(at, poll([node('a', { slots: 0 }), node('b', { finished: at })]));
  expect(recorder.picture().lanes.map(({ spans }) => spans.at(-1))).toEqual([
    [0, 500, 0],
    [0, 500, 0.1],
  ]);
});

test('a lost node keeps its lane, which ends when its jobs moved, until the timeline has passed it', () => {
  const recorder = new Recorder();
  const tasks = [task('t', 0, { moves: [move(0, 700)] })];
  recorder.record(0, poll([node('a'), node('b')]));
  recorder.record(1000, poll([node('a'), node('b')], tasks));
  recorder.record(1500, poll([node('b')], tasks, [{ node: node('a'), how: 'lost', at: 500 }]));
  expect(recorder.picture().lanes[1]).toMatchObject({
    id: 'a',
    departure: { how: 'lost', at: 700 },
    spans: [[0, 700, 0]],
  });
  expect(recorder.picture().moves).toMatchObject([{ from: 'a', to: 'b' }]);
  recorder.record(HISTORY_MS + 2000, poll([node('b')], tasks));
  expect(recorder.picture()).toMatchObject({ lanes: [{ id: 'b' }], moves: [] });
});

test('a node that left while nobody watched has its recorded time, or none', () => {
  const recorder = new Recorder();
  recorder.record(0, poll([node('a'), node('b')]));
  recorder.record(90_000, poll([], [], [{ node: node('a'), how: 'drained', at: 60_000 }]));
  expect(recorder.picture().lanes).toMatchObject([
    { id: 'a', state: 'departed', departure: { how: 'drained', at: 60_000 } },
    { id: 'b', state: 'gone', departure: undefined },
  ]);
});

test("a node known only as a move's target is never gone before the job reached it", () => {
  const recorder = new Recorder();
  const tasks = [task('t', 0, { moves: [move(0, 700), move(1, 4000, 'a', 'c')] })];
  recorder.record(9000, poll([], tasks, [{ node: node('c'), how: 'lost', at: 1000 }]));
  const lanes = recorder.picture().lanes.map(({ id, departure }) => [id, departure?.at]);
  expect(Object.fromEntries(lanes)).toEqual({ a: 700, b: undefined, c: 4000 });
});

test('a task whose origin stops answering stays, loses its estimate and is marked, and at last goes', () => {
  const recorder = new Recorder();
  for (let at = 0; at <= 5000; at += 500) recorder.record(at, poll([], [task('t', at / 10)]));
  const rowsAt = (at: number) => {
    recorder.record(at, poll([]));
    return recorder
      .picture()
      .tasks.map(({ silentSince, rate, timeLeft }) => [silentSince, rate && Math.round(rate), timeLeft !== undefined]);
  };
  expect([rowsAt(5500), rowsAt(9000), rowsAt(60_000)]).toEqual([
    [[undefined, 100, true]],
    [[5000, undefined, false]],
    [],
  ]);
});

test('a task that has left the history of an origin that still answers is not called silent', () => {
  const recorder = new Recorder();
  recorder.record(0, poll([], [task('earlier', 0)]));
  recorder.record(500, poll([], [task('later', 0)]));
  expect(recorder.picture().tasks).toMatchObject([{ id: 'later' }]);
});

test('the picture stays bounded under churn, and a failure outlasts a flood of quiet tasks', () => {
  const recorder = new Recorder();
  const error = { name: 'GridError', code: 'JOB_FAILED', message: 'x'.repeat(1e6), frames: [], cause: undefined };
  const failed = task('failed', 0, { condition: 'failed', endedAt: 0, error });
  for (let round = 0; round < 24; round++) {
    const at = round * 500;
    const nodes = Array.from({ length: 120 }, (_, index) => node(`${round}-${index}`));
    const moves = Array.from({ length: 50 }, (_, index) => move(index, at, `${round}-0`, `${round}-1`));
    const quiet = Array.from({ length: 900 }, (_, index) =>
      task(`${round}-${index}`, 1, { condition: 'done', endedAt: at }),
    );
    recorder.record(at, poll(nodes, [failed, task('busy', round, { moves }), ...quiet]));
  }
  const picture = recorder.picture();
  expect([picture.lanes.length, picture.nodes.omitted, picture.moves.length]).toEqual([130, 20, 1000]);
  expect([recorder.past.tasks.length, recorder.past.tasks.at(-1)!.id]).toEqual([501, 'failed']);
  expect(JSON.stringify([picture, recorder.past]).length).toBeLessThan(300_000);
});
