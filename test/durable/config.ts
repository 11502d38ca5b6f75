import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FailoverInput, GridOptions } from 'rekindle';
import { fromPromise } from 'xstate';
import type { Step } from './tasks.js';

/** Writes down the process that it runs in. */
const witnessed = fromPromise(async ({ input }: { input: FailoverInput }) => {
  appendFileSync(join((input.jobResult.arg as Step).trail, 'policy'), `${process.pid}\n`);
  return input.getBalancedNode(input.topology);
});

export default { failoverSpi: { witnessed } } satisfies GridOptions;
