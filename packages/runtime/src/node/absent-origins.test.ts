import { Needs } from '@rekindle/core';
import { expect, test } from 'vitest';
import { reclaimSlots } from './absent-origins.js';

const [absent, present] = [{}, {}] as any[];

test.each([
  ['one slot', {}, [{}, {}, {}], [2]],
  ['one slot, of fractions', {}, Array(6).fill({ slots: 0.25 }), [5, 4, 3, 2]],
  ['three slots', { slots: 3 }, [{}, {}, {}, {}], [3, 2, 1]],
  ['a GPU', { gpu: 1 }, [{ gpu: 1 }, {}, {}], [2, 0]],
])("a job that waits for %s stops just enough of an absent origin's latest jobs", (_, wanted, running, stopped) => {
  const job = (session: object, resources: any, arrival: number) => ({
    arrival,
    isWaiting: session === present,
    task: { session, needs: Needs.of(resources), rules: { term: 0, repeatable: true } },
  });
  const jobs: any[] = [...running.map((resources, at) => job(absent, resources, at)), job(present, wanted, 99)];
  let arrivals: number[] = [];
  const stop = (some: readonly any[]) => {
    arrivals = some.map(({ arrival }) => arrival);
  };
  reclaimSlots([absent], { all: () => jobs }, { draining: false, stop });
  expect(arrivals).toEqual(stopped);
});
