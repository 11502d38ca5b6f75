import { expect, test } from 'vitest';
import { type Chooser, Gate } from './gate.js';

const CHOOSERS: Chooser[] = ['balancer', 'map', 'policy', 'backup'];

/** Whose jobs the gate starts, on a node that is idle unless `scene` says otherwise. */
function admitted(scene: object = {}) {
  const { idle, room, queueRoom, isUnderCap, permits, wasTurnedAway }: any = {
    ...{ idle: true, room: true, queueRoom: true, isUnderCap: true },
    ...scene,
  };
  const capacity: any = {
    isIdle: () => idle,
    isAheadOn: () => !idle,
    hasRoomOn: () => room,
    hasUndealtRoom: () => room,
    hasRoomInQueue: () => queueRoom,
    bookingFor: () => ({ cost: 1 }),
  };
  const started: string[] = [];
  const gate = new Gate(capacity, {
    isUnderCap,
    permits,
    start: ({ chooser }, _remote, _booking, isAhead) => started.push(isAhead ? `${chooser} ahead` : chooser),
  });
  const yeses = CHOOSERS.filter((chooser) => gate.admit({ chooser, wasTurnedAway } as any, {} as any, chooser));
  expect(yeses).toHaveLength(started.length);
  return started;
}

const permitsFor = (count: number, mayQueue = true) => ({ reserve: () => count-- > 0, mayQueueOn: () => mayQueue });

test.each([
  ['an idle node takes all', {}, CHOOSERS],
  ['a busy node takes no backup', { idle: false }, ['balancer ahead', 'map', 'policy']],
  ['a full node queues only jobs that were placed on it by name', { idle: false, room: false }, ['map', 'policy']],
  ['a job that was turned away needs real room', { idle: false, room: false, wasTurnedAway: true }, ['map']],
  ['a full queue takes none', { idle: false, room: false, queueRoom: false }, []],
  ['at maxConcurrentJobs only a failover passes', { isUnderCap: false }, ['policy']],
  ['without a permit none passes', { permits: permitsFor(0) }, []],
  ['each start takes one permit', { permits: permitsFor(2) }, ['balancer', 'map']],
  [
    'under a limit no job is sent ahead, or into a long queue',
    { idle: false, permits: permitsFor(9, false) },
    ['balancer'],
  ],
])('%s', (_, scene, expected) => {
  expect(admitted(scene)).toEqual(expected);
});
