import { randomBytes } from 'node:crypto';
import type { TaskReport } from '@rekindle/core';
import { MemoryNetwork, MemoryStore } from '@rekindle/memory';
import { Subjects } from '@rekindle/protocol';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { Peer } from '../peer/peer.js';
import { DEFAULT_TIMING } from '../peer/surroundings.js';
import { systemClock as clock, systemRandom as random } from '../support/system.js';
import { pack, packTasks, unpack } from './entries.js';
import { HistoryStore } from './history-store.js';
import { HistoryWriter } from './history-writer.js';
import { TaskHistory } from './task-history.js';

const node = { id: 'abcdefghijkl', name: 'a', attributes: {} };
const noise = () => randomBytes(100).toString('hex');

function report(id: string, facts: Partial<TaskReport> = {}): TaskReport {
  const progress = { created: 1, completed: 1, dropped: 0, moves: 0, total: 1 };
  const rest = { origin: undefined, jobStates: {}, moves: [], moveCounts: {}, error: undefined, failures: [] };
  return {
    id,
    run: id,
    name: 'T',
    durable: false,
    state: 'done',
    condition: 'done',
    policy: 'always',
    startedAt: 0,
    endedAt: 1,
    progress,
    ...rest,
    ...facts,
  };
}

test('many tasks are split over entries of a bounded size, and all come back in order', () => {
  const tasks = Array.from({ length: 500 }, () => report(noise()));
  const entries = packTasks(0, tasks);
  expect(Math.max(...entries.map(({ length }) => length))).toBeLessThan(16 * 1024);
  expect(entries.flatMap((entry) => unpack(entry)!.tasks)).toEqual(tasks);
});

test('a huge report gives up its moves before its failures, and keeps its counts', () => {
  const attempt = () => ({ attempt: 1, node, cause: 'exception', reason: noise() }) as const;
  const moves = Array.from({ length: 1000 }, (_, index) => ({
    ...attempt(),
    index,
    stolen: false,
    policy: 'always',
    from: node,
    to: node,
    at: 0,
  }));
  const jobs = Array.from({ length: 1000 }, (_, index) => ({ index, attempts: [attempt()], wasRefused: false }));
  const [entry] = packTasks(0, [report('t', { moves, failures: [{ count: 5000, error: undefined, jobs }] })]);
  const [{ moves: kept, failures }] = unpack(entry!)!.tasks as [TaskReport];
  expect([kept, failures[0]!.count]).toEqual([[], 5000]);
  expect(failures[0]!.jobs.length).toBeGreaterThan(50);
});

test('an entry that cannot be read is passed over', () => {
  expect([unpack(new Uint8Array()), unpack(Uint8Array.of(2, 1, 2, 3))]).toEqual([undefined, undefined]);
});

test('successes, with or without moves, never push out a failure, and news is given once', () => {
  const history = new TaskHistory();
  history.add(report('bad', { condition: 'done-with-failures' }));
  for (let at = 0; at < 2000; at++)
    history.add(report(`${at}`, { progress: { ...report('').progress, moves: at % 2 } }));
  expect(history.all()).toHaveLength(301);
  expect([history.takeNews('failed'), history.takeNews('failed')]).toMatchObject([[{ id: 'bad' }], []]);
  expect(history.takeNews('quiet').at(-1)!.id).toBe('1998');
});

test('a new presence moves those of long-dead processes to the logs, and leaves all others', async () => {
  const [transport, store] = [new MemoryNetwork({ clock }).connect('a'), new MemoryStore({ clock, retention: 1000 })];
  const world = {
    clock,
    random,
    transport,
    store,
    log: pino({ level: 'silent' }),
    subjects: new Subjects('g'),
    timing: DEFAULT_TIMING,
  };
  const [peer, blocked] = [new Peer(world), new Peer(world)];
  onTestFinished(() => [peer, blocked].forEach((each) => void each.close()));
  const history = new HistoryStore(world);
  const running = report('t', { state: 'running', condition: 'running', endedAt: undefined });
  const entry = (age: number) => pack({ at: clock.now() - age, tasks: [running], departures: [] });
  await history.renewPresence('reconnecting', entry(1000), undefined);
  await history.renewPresence(blocked.id, entry(600_000), undefined);
  await history.renewPresence('dead', entry(600_000), undefined);

  const writer = new HistoryWriter(peer);
  writer.setPresence(entry(0));
  await writer.flush();
  await expect.poll(() => history.presentPeers()).toEqual(['reconnecting', blocked.id, peer.id]);
  const { records } = await history.readAfter('failed', 0);
  expect(records.map((read) => read()!.tasks)).toMatchObject([[{ id: 't', condition: 'lost' }]]);
});
