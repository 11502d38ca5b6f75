import { constants, getPriority, setPriority } from 'node:os';
import { stopNatsServers } from '@rekindle/tooling';
import { afterAll, expect } from 'vitest';

/** These files put bounds on real time. All others, and the processes that they start, give way to them. */
const KEEPS_TIME = /\/test\/(faults\/|ports\/|limits\/faults|examples\/backfill)/;

if (!KEEPS_TIME.test(expect.getState().testPath ?? '')) {
  setPriority(Math.min(getPriority() + 5, constants.priority.PRIORITY_LOW));
}

// No server outlives the test file that started it, even after a failure.
afterAll(() => stopNatsServers());
