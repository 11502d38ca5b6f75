import { Subjects } from '@rekindle/protocol';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { NO_TASK, tagOf } from '../ipc/coordinator-messages.js';
import type { SpawnWorker } from '../ipc/worker.js';
import { Peer } from '../peer/peer.js';
import { DEFAULT_TIMING } from '../peer/surroundings.js';
import { systemClock, systemRandom } from '../support/system.js';
import { ignore } from '../support/waiting.js';
import { CoordinatorLink } from './coordinator-link.js';

/** What a subtask does `after` so many ms in a coordinator. Unless it crashes, it then finishes. */
interface Script {
  after: number;
  crashes?: boolean;
  blocksFor?: number;
  /** The watchdog cannot tell that it is the one. */
  isHidden?: boolean;
}

const MINUTE = 60_000;

/** A node's link to scripted coordinators, in virtual time. */
function scriptedNode() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const scripts = new Map<string, Script>();
  const seen = { starts: new Map<string, number>(), alive: 0, mostAlive: 0, spawns: 0, loads: true };

  const spawn: SpawnWorker = (_, listener) => {
    const aborted = new Set<number>();
    let block: { holder: number; backlog: (() => void)[] } | undefined;
    let isAlive = true;
    const onThread = (step: () => void) => (block ? block.backlog.push(() => onThread(step)) : isAlive && step());
    const exit = (how: string) => {
      if (!isAlive) return;
      isAlive = false;
      setTimeout(() => {
        seen.alive--;
        listener.exited(how);
      }, 1);
    };
    const act = (id: string, request: number) => {
      const { crashes, blocksFor = 0, isHidden } = scripts.get(id) as Script;
      if (aborted.has(request)) return;
      if (crashes) return exit('exited with code 1');
      const backlog = [() => listener.received({ type: 'answer', request, value: id })];
      block = { holder: isHidden ? NO_TASK : tagOf(id), backlog };
      if (blocksFor === Number.POSITIVE_INFINITY) return;
      setTimeout(() => {
        block = undefined;
        for (const step of isAlive ? backlog : []) step();
      }, blocksFor);
    };
    seen.spawns++;
    seen.mostAlive = Math.max(seen.mostAlive, ++seen.alive);
    setTimeout(() => (seen.loads ? listener.received({ type: 'ready', tasks: [] }) : exit('exited with code 1')), 200);
    return {
      pid: undefined,
      send(message) {
        if (message.type === 'ping')
          setTimeout(() => onThread(() => listener.received({ type: 'pong', isOnlyWaiting: false })), 1);
        if (message.type === 'abort-subtask') aborted.add(message.request);
        if (message.type !== 'run-subtask') return;
        const { id } = message.call;
        seen.starts.set(id, (seen.starts.get(id) ?? 0) + 1);
        setTimeout(() => onThread(() => act(id, message.request)), scripts.get(id)?.after);
      },
      ask: (_, answered) => void setTimeout(() => answered({ threadHolder: block?.holder ?? NO_TASK } as any), 1),
      kill: () => exit('was killed'),
    };
  };

  const peer = new Peer({
    clock: { ...systemClock, now: () => Date.now() },
    random: systemRandom,
    log: pino({ level: 'silent' }),
    transport: { maxPayload: 2 ** 20, publish: ignore, subscribe: () => ignore, onEvent: () => ignore },
    store: {},
    subjects: new Subjects('grid'),
    timing: DEFAULT_TIMING,
  } as any);
  const link = new CoordinatorLink(peer, spawn, { id: 'node', name: 'node', attributes: {} }, ignore);

  /** Each has its `outcome` once it has ended. */
  function start(count: number, script: Script, signal = new AbortController().signal) {
    return Array.from({ length: count }, () => {
      const id = `subtask-${scripts.size}`;
      const subtask = { outcome: 'open', starts: () => seen.starts.get(id) ?? 0 };
      scripts.set(id, script);
      link.runSubtask({ call: { id, name: id }, depth: 1 } as any, signal).then(
        () => Object.assign(subtask, { outcome: 'done' }),
        (error) => Object.assign(subtask, { outcome: error.code ?? error.name }),
      );
      return subtask;
    });
  }
  return { link, seen, start, pass: (ms: number) => vi.advanceTimersByTimeAsync(ms) };
}

const outcomesOf = (subtasks: { outcome: string }[]) => [...new Set(subtasks.map(({ outcome }) => outcome))];
const mostStarts = (subtasks: { starts(): number }[]) => Math.max(...subtasks.map(({ starts }) => starts()));

test('one crasher among 250 is alone within eight halvings, and then gets three tries', async () => {
  const { seen, start, pass } = scriptedNode();
  const innocents = start(249, { after: 20_000 });
  const culprit = start(1, { after: 10, crashes: true });
  await pass(MINUTE);
  expect([outcomesOf(innocents), outcomesOf(culprit)]).toEqual([['done'], ['TASK_FAILED']]);
  expect(mostStarts(culprit)).toBeLessThanOrEqual(8 + 3);
  expect(mostStarts(innocents)).toBeLessThanOrEqual(8 + 2);
  expect(seen.mostAlive).toBeLessThanOrEqual(5);
});

test('many crashers, quick and slow, all fail, and those that outlast them all finish', async () => {
  const { seen, start, pass } = scriptedNode();
  const innocents = start(40, { after: MINUTE });
  const culprits = [...start(12, { after: 10, crashes: true }), ...start(8, { after: 15_000, crashes: true })];
  await pass(20 * MINUTE);
  expect([outcomesOf(innocents), outcomesOf(culprits)]).toEqual([['done'], ['TASK_FAILED']]);
  expect(seen.mostAlive).toBeLessThanOrEqual(5);
  expect(seen.alive).toBe(0);
});

test.each([false, true])('with more stuck tasks than places, finite ones finish (hidden: %s)', async (isHidden) => {
  const { seen, start, pass } = scriptedNode();
  const stop = new AbortController();
  const stuck = start(8, { after: 10, blocksFor: Number.POSITIVE_INFINITY, isHidden }, stop.signal);
  const [slow, innocents] = [start(2, { after: 500, blocksFor: 45_000, isHidden }), start(20, { after: 1000 })];
  await pass(2 * MINUTE);
  expect(outcomesOf(innocents)).toEqual(['done']);
  await pass(8 * MINUTE);
  expect([outcomesOf(slow), outcomesOf(stuck)]).toEqual([['done'], ['open']]);
  expect(seen.mostAlive).toBeLessThanOrEqual(10);

  const late = start(1, { after: 1000 });
  await pass(1500);
  expect(outcomesOf(late)).toEqual(['done']);
  stop.abort('cancel');
  await pass(2 * MINUTE);
  expect([outcomesOf(stuck), seen.alive]).toEqual([['TASK_CANCELLED'], 0]);
});

test('while the module does not load it backs off, adopts nothing, and fails a subtask over after a minute', async () => {
  const { link, seen, start, pass } = scriptedNode();
  seen.loads = false;
  const early = start(1, { after: 10 });
  await pass(50_000);
  const late = start(1, { after: 10 });
  await pass(25_000);
  expect([outcomesOf(early), outcomesOf(late), link.canAdopt]).toEqual([['JobFailoverError'], ['open'], false]);
  expect(seen.spawns).toBeLessThan(25);
  seen.loads = true;
  await pass(6000);
  expect([outcomesOf(late), link.canAdopt]).toEqual([['done'], true]);
});
