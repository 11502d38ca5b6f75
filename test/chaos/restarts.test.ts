import { expect, test } from 'vitest';
import { Incidents } from './incidents.js';
import { restartsOfJournalled, restartsOnLiveNodes } from './restarts.js';

const start = (data: number, node: string, at: number, pid = 1) => ({ data, node, at, pid });
const twice = [start(7, 'a', 100), start(8, 'a', 100), start(7, 'b', 50_000)];

function incidentOn(node: string, at: number) {
  const incidents = new Incidents();
  incidents.begin(node, at)(at + 10);
  return incidents;
}

test.each([
  ['with no fault', new Incidents(), [], 1],
  ['after a fault on another node', incidentOn('c', 200), [], 1],
  ['before a fault on its node', incidentOn('a', 60_000), [], 1],
  ['after a fault on its node', incidentOn('a', 200), [], 0],
  ['after a culprit ended its executor', new Incidents(), [1], 0],
])('a second start %s', (_, incidents, pids, needless) => {
  expect(restartsOnLiveNodes(twice, incidents, new Set(pids))).toHaveLength(needless);
});

test('no fault excuses a start after the journal had every job', () => {
  const incidents = incidentOn('a', 200);
  expect(restartsOfJournalled(twice, [{ at: 150, unfinished: 1 }], incidents)).toBe(0);
  expect(restartsOfJournalled(twice, [{ at: 150, unfinished: 0 }], incidents)).toBe(1);
});
