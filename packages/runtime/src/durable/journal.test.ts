import { setImmediate as nextTurn } from 'node:timers/promises';
import { defineTask, GridTask, Run } from '@rekindle/core';
import { MemoryStore } from '@rekindle/memory';
import { expect, test } from 'vitest';
import { UserCode } from '../origin/user-code.js';
import { claimTask } from './claim.js';
import { Journal } from './journal.js';
import { StoredTask } from './stored-task.js';

const A = { id: 'A', name: 'A', attributes: {} };

/** A stored task that joins its jobs' values. Each call of `own` gives a new owner, whose `split` yields `items`. */
function storedTask(options: { window?: number } = {}) {
  const clock: any = { now: () => 0, defer: setImmediate };
  const world: any = { clock, random: () => 0 };
  const storage = { store: new MemoryStore({ clock, retention: 1000 }), world };
  const remote = { node: A, isLive: true, takeOver: async () => undefined };
  let owners = 0;

  async function own(items: string[]) {
    const out: string[] = [];
    const [deadHost, host] = [`${owners}`, `${++owners}`];
    const stored = new StoredTask(storage, 't');
    const { history }: any = await claimTask(storage, stored, { origin: host, host, nonce: host, deadHost });
    class Join extends GridTask {
      *split() {
        yield* items;
      }
      execute() {}
      initial = () => '';
      fold = (text: string, value: string) => text + value;
    }
    const journal = new Journal({
      ...{ stored, history, log: stored.journal, spec: { submission: 's', options } },
      peer: { world, atTurnEnd: setImmediate },
      roster: { get: () => remote, find: async () => remote },
      listener: { fenced: () => out.push('fenced'), stored() {}, reviewed() {}, lookForEnd: async () => {} },
    } as any);
    const code = new UserCode(defineTask(Join), undefined);
    const core = new Run(
      { id: 't', name: 'Join', options } as any,
      code,
      { nodes: [A] } as any,
      {
        ...{ place() {}, attemptEnded() {}, valueAccepted() {}, changed() {}, wants: () => false },
        recordOutcome: journal.recordOutcome.bind(journal),
        reduce: (text: string) => out.push(`output ${text}`),
      } as any,
    );
    let supply: any;
    const feed = { open: (opened: unknown) => (supply = opened) };
    const run: any = { core, code, feed, rules: { repeatable: true }, changed() {} };
    run.addJob = ({ arg }: any) => core.addJob(arg, 1);
    await journal.resume(run);
    supply ??= journal.listJobs([]);
    core.task.send({ type: 'START' });
    while (!supply.ended) {
      const job = await supply.pull();
      if (job) run.addJob(job);
    }
    core.endSplit();
    const ticketFor = (index: number): any => ({
      index,
      number: 1,
      node: A,
      journalled: () => out.push(`forget ${index}`),
    });
    function finish(index: number) {
      const value = (core.job(index)!.arg as string).toUpperCase();
      journal.reported(ticketFor(index), false);
      core.job(index)!.send({ type: 'VALUE', attempt: ticketFor(index), value, encoded: value, bytes: 1 });
    }
    async function flush() {
      journal.flush();
      await nextTurn();
      await journal.settled;
      return out.splice(0);
    }
    return { journal, out, ticketFor, finish, flush, unfinished: () => core.jobs().map(({ arg }) => arg) };
  }
  return own;
}

test('a job is sent once it and its node are stored, and the node forgets its outcome once that is', async () => {
  const { journal, out, ticketFor, finish, flush } = await storedTask()(['a', 'b']);
  expect(journal.isReadyFor(ticketFor(0))).toBe(false);
  journal.prepareFor(ticketFor(0), () => out.push('send 0'));
  expect(out).toEqual([]);
  expect([await flush(), journal.isReadyFor(ticketFor(1))]).toEqual([['send 0'], true]);
  finish(0);
  expect([out.length, journal.backlog]).toEqual([0, 1]);
  expect([await flush(), journal.backlog]).toEqual([['forget 0'], 0]);
});

test('a new owner has the stored jobs and values, whatever split would yield now, and fences the old one', async () => {
  const own = storedTask();
  const first = await own(['a', 'b', 'c']);
  first.finish(1);
  await first.flush();
  const second = await own(['x']);
  expect(second.unfinished()).toEqual(['a', 'c']);
  first.finish(0);
  expect(await first.flush()).toEqual(['fenced']);
  second.finish(2);
  second.finish(0);
  expect(second.out).toEqual(['output ABC']);
});

test('a split of more than `window` jobs is replayed, and must yield what it did before', async () => {
  const own = storedTask({ window: 2 });
  const first = await own(['a', 'b', 'c', 'd']);
  first.finish(0);
  await first.flush();
  expect((await own(['a', 'b', 'c', 'd'])).unfinished()).toEqual(['b', 'c', 'd']);
  await expect(own(['a', 'b', 'x', 'd'])).rejects.toThrow(/yielded different jobs/);
  await expect(own(['a', 'b', 'c'])).rejects.toThrow(/yielded fewer jobs/);
});
