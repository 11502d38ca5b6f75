import { expect, test } from 'vitest';
import { Balancer } from './balancer.js';
import { SLOT_COST } from './job-cost.js';
import { eligibleAmong } from './topology.js';

const eligible = eligibleAmong(['a', 'b', 'c'].map((id) => ({ node: { id, name: id }, report: { slots: 1 } }) as any));
const [a, b, c] = eligible.nodes;
const JOB: any = { index: 0 };

function scene({ pick = ({ free }: any) => free[0], free = [], resting = [], cost = SLOT_COST }: any = {}) {
  const asked: any[] = [];
  const capacity = {
    eligible,
    cost: { of: () => cost },
    freeAmong: () => free,
    isResting: (node: unknown) => resting.includes(node),
  };
  const spi = { pick: (question: unknown) => asked.push(question) && pick(question) };
  return { asked, balancer: new Balancer({ balancer: { name: 'mine', spi }, capacity } as any, {} as any, 7) };
}

test.each([
  ['the first jobs have a turn each, however tiny', 0, SLOT_COST / 32, [7, 8, 9, 10]],
  ['so do later ones that are long', 5000, SLOT_COST, [7, 8, 9, 10]],
  ['later ones that are tiny share a turn', 5000, SLOT_COST / 32, [7, 7, 8, 8]],
])('%s', (_, index, cost, turns) => {
  const { asked, balancer } = scene({ cost });
  for (const _ of turns) balancer.choose({ index } as any, [a]);
  expect(asked.map(({ turn }) => turn)).toEqual(turns);
});

test.each([
  ['those with room', { free: [c], resting: [a] }, [c]],
  ['else those that do not rest', { resting: [a] }, [b, c]],
  ['else all', { resting: [a, b, c] }, [a, b, c]],
])("of a policy's nodes it prefers %s, and counts its choice as used", (_, facts, preferred) => {
  const { asked, balancer } = scene(facts);
  balancer.chooseAmong([a, b, c], JOB);
  expect([asked[0].free, [...balancer.usedNodes]]).toEqual([preferred, [preferred[0].id]]);
});

test('a pick that was not on offer is refused, and an SPI that throws is named', () => {
  expect(() => scene({ pick: () => undefined }).balancer.choose(JOB, [a])).toThrow('"mine" picked "undefined"');
  expect(() => scene({ pick: () => c }).balancer.chooseAmong([a, b], JOB)).toThrow('"mine" picked "c"');
  expect(() => scene({ pick: () => JSON.parse('') }).balancer.choose(JOB, [a])).toThrow('load balancer "mine" threw');
});
