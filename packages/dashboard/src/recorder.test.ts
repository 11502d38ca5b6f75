import type { JobMove, NodeReport, TaskReport } from 'rekindle';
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
  const progress = { created: completed, completed, dropped: 0, moves: 0, total: undefined };
  const rest = { durable: false, policy: 'always', jobStates: {}, moves: [], error: undefined, endedAt: undefined };
  return { id, name: id, state: 'running', startedAt: 0, progress, ...rest, ...facts };
}

function move(index: number, at: number, from = 'a', to = 'b'): JobMove {
  const why = { cause: 'node-left', stolen: false, reason: undefined, policy: 'always' } as const;
  return { index, at, attempt: 1, from: node(from), to: node(to), ...why };
}

test('load is kept as spans, with a gap where nobody watched', () => {
  const recorder = new Recorder();
  for (const [at, running] of Object.entries({ 0: 4, 500: 4, 1000: 1, 60000: 2, 60500: 2 })) {
    recorder.record(Number(at), [node('a', { running })], []);
  }
  expect(recorder.picture().lanes[0]!.spans).toEqual([
    [0, 500, 1],
    [500, 1000, 0.25],
    [60_000, 60_500, 0.5],
  ]);
});

test('a node with no slots is idle, and one whose jobs all fall between samples is not', () => {
  const recorder = new Recorder();
  for (const at of [0, 500]) recorder.record(at, [node('a', { slots: 0 }), node('b', { finished: at })], []);
  expect(recorder.picture().lanes.map(({ spans }) => spans.at(-1))).toEqual([
    [0, 500, 0],
    [0, 500, 0.1],
  ]);
});

test('a lost node keeps its lane, which ends when its jobs moved, until the timeline has passed it', () => {
  const recorder = new Recorder();
  const tasks = [task('t', 0, { moves: [move(0, 700)] })];
  recorder.record(0, [node('a'), node('b')], []);
  recorder.record(1000, [node('a'), node('b')], tasks);
  recorder.record(1500, [node('b')], tasks);
  expect(recorder.picture().lanes[0]).toMatchObject({ id: 'a', state: 'left', leftAt: 700, spans: [[0, 700, 0]] });
  expect(recorder.picture().moves).toMatchObject([{ from: 'a', to: 'b' }]);
  recorder.record(HISTORY_MS + 2000, [node('b')], tasks);
  expect(recorder.picture()).toMatchObject({ lanes: [{ id: 'b' }], moves: [] });
});

test('a node that left before anybody watched gets a lane from its moves', () => {
  const recorder = new Recorder();
  recorder.record(9000, [node('b')], [task('t', 0, { moves: [move(0, 700)] })]);
  expect(recorder.picture().lanes).toMatchObject([{ id: 'a', state: 'left', leftAt: 700 }, { state: 'live' }]);
});

test('rates follow the last few seconds, and never go below zero', () => {
  const recorder = new Recorder();
  const rateAfter = (at: number, count: number) => {
    recorder.record(at, [], [task('t', count)]);
    return recorder.picture().tasks[0]!.rate;
  };
  expect([rateAfter(0, 0), rateAfter(2000, 100), rateAfter(5000, 700), rateAfter(5500, 10)]).toEqual([0, 50, 200, 0]);
});

test('a task whose origin stops answering stays, is then marked, and at last goes', () => {
  const recorder = new Recorder();
  recorder.record(0, [], [task('t', 0)]);
  const silentAt = (at: number) => {
    recorder.record(at, [], []);
    return recorder.picture().tasks.map(({ silent }) => silent);
  };
  expect([silentAt(500), silentAt(5000), silentAt(60_000)]).toEqual([[false], [true], []]);
});

test('the picture stays bounded under churn, and a failure outlasts a flood of quiet tasks', () => {
  const recorder = new Recorder();
  const failed = task('failed', 0, { endedAt: 0, error: { code: 'JOB_FAILED', message: 'x'.repeat(1e6) } });
  for (let poll = 0; poll < 24; poll++) {
    const at = poll * 500;
    const nodes = Array.from({ length: 120 }, (_, index) => node(`${poll}-${index}`));
    const moves = Array.from({ length: 50 }, (_, index) => move(index, at, `${poll}-0`, `${poll}-1`));
    const quiet = nodes.map(({ id }) => task(id, 1, { startedAt: at, endedAt: at }));
    recorder.record(at, nodes, [failed, task('busy', poll, { moves }), ...quiet]);
  }
  const picture = recorder.picture();
  expect([picture.lanes.length, picture.tasks.length, picture.moves.length]).toEqual([130, 100, 1000]);
  expect(picture.omitted.lanes).toBe(20);
  expect([picture.tasks[0]!.id, picture.tasks.at(-1)!.id]).toEqual(['busy', 'failed']);
  expect(JSON.stringify(picture).length).toBeLessThan(200_000);
});
