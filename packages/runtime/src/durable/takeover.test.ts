import { expect, test } from 'vitest';
import { takeOver } from './takeover.js';

const [UNDER_WAY, HAS_VALUE] = [1, 2];
const nodeOf = (id: string) => ({ id, name: id, attributes: {} });

/** `offers` has each live node's attempts, as index, number and rank. Jobs 0 to 2 are unfinished. Gives what is done. */
async function takeOverWith({ offers = {}, handovers = [], starts = [], nextNumber = 1, since = 1 }: any) {
  const out: string[] = [];
  const jobs = [0, 1, 2].map((index) => ({
    underWay: { nextNumber, current: undefined as unknown },
    attempts: [],
    send: ({ type, value, cause }: any) => out.push(`${type} ${index} ${value ?? cause}`),
  }));
  const remotes = Object.entries<number[][]>(offers).map(([id, attempts]) => {
    const [indexes, numbers, ranks] = [0, 1, 2].map((column) => attempts.map((attempt) => attempt[column]));
    return { node: nodeOf(id), takeOver: async () => ({ indexes, numbers, ranks }) };
  });
  const get = (id: string) => remotes.find(({ node }) => node.id === id);
  function resume({ node }: any, attempts: any[]) {
    for (const attempt of attempts) jobs[attempt.index]!.underWay.current = attempt;
    out.push(`${node.id} goes on with [${attempts.map(({ index }) => index)}]`);
  }
  await takeOver({
    run: { core: { settings: { id: 't' }, job: (index: number) => jobs[index] }, dispatcher: { resume } },
    roster: { get, find: async (id: string) => get(id) },
    submission: 's',
    claim: { term: 3, since },
    holders: ['A', 'B', 'gone'],
    starts,
    readHandovers: async () => handovers,
    createJob() {},
    returned: ({ index }: any) => out.push(`${index} never started`),
  } as any);
  return out;
}

test('of two attempts at a job, one with a value goes on, and else the later', async () => {
  const A = [
    [0, 1, HAS_VALUE],
    [1, 1, UNDER_WAY],
  ];
  const B = [
    [0, 2, UNDER_WAY],
    [1, 2, UNDER_WAY],
  ];
  expect(await takeOverWith({ offers: { A, B } })).toEqual(['A goes on with [0]', 'B goes on with [1]']);
});

test('an attempt whose outcome the journal has, or whose job has finished, is dropped', async () => {
  const A = [
    [0, 1, HAS_VALUE],
    [7, 2, HAS_VALUE],
  ];
  expect(await takeOverWith({ offers: { A }, nextNumber: 2 })).toEqual(['A goes on with []']);
});

test("what a node stored as it left counts, but not another submission's, nor failures from before a retry", async () => {
  const attemptOf = (index: number, term: number, ending: object) => ({ index, number: 1, term, ending });
  const timedOut = { type: 'failed', cause: 'timeout' };
  const attempts = [attemptOf(0, 1, { type: 'done', value: 5 }), attemptOf(1, 1, timedOut), attemptOf(2, 2, timedOut)];
  const handovers = ['earlier', 's'].map((submission) => ({ submission, node: nodeOf('gone'), attempts }));
  expect(await takeOverWith({ handovers, since: 2 })).toEqual(['VALUE 0 5', 'FAILURE 2 timeout']);
});

test('a job that must not run twice goes on, starts afresh if its node never had it, and fails if that is gone', async () => {
  const starts = ['A', 'A', 'gone'].map((id, index) => ({ index, number: 1, node: nodeOf(id) }));
  expect(await takeOverWith({ offers: { A: [[0, 1, UNDER_WAY]] }, starts })).toEqual([
    'A goes on with [0]',
    '1 never started',
    'FAILURE 2 node-left',
  ]);
});
