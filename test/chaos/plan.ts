import fc from 'fast-check';
import { DETECTION_TIMEOUT } from './fleet.js';

export const FLEET_SIZE = 5;

const NODE_FAULTS = [
  'node kill',
  'drain',
  'freeze',
  'executor kill',
  'link reset',
  'partition',
  'message drop',
  'slow link',
] as const;
const GRID_FAULTS = ['broker restart', 'owner kill', 'owner stop', 'origin link reset', 'origin slow link'] as const;

export type NodeFault = (typeof NODE_FAULTS)[number];
export type GridFault = (typeof GRID_FAULTS)[number];

export interface Strike<TFault> {
  readonly fault: TFault;
  /** How long after jobs were seen on the wire it begins. */
  readonly afterMs: number;
  /** How long it goes on, if it is of a kind that lasts. */
  readonly forMs: number;
}

/** Faults that overlap: one on each node but one, and one on the grid as a whole. */
export interface Wave {
  readonly seats: number[];
  readonly onNodes: Strike<NodeFault>[];
  readonly onGrid: Strike<GridFault>;
}

function strike<TFault>(faults: readonly TFault[]): fc.Arbitrary<Strike<TFault>> {
  return fc.record({
    fault: fc.constantFrom(...faults),
    afterMs: fc.nat(20),
    forMs: fc.integer({ min: 100, max: DETECTION_TIMEOUT * 1.5 }),
  });
}

const victims = { minLength: FLEET_SIZE - 1, maxLength: FLEET_SIZE - 1 };
const wave = fc.record({
  seats: fc.shuffledSubarray([...Array(FLEET_SIZE).keys()], victims),
  onNodes: fc.array(strike(NODE_FAULTS), victims),
  onGrid: strike(GRID_FAULTS),
});

/** The seed fixes the faults and their order. What they meet depends on real time. */
export function planWaves(seed: number, count: number): Wave[] {
  return fc.sample(wave, { seed, numRuns: count, unbiased: true });
}
