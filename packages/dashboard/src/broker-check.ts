import { setTimeout } from 'node:timers/promises';
import type { Grid } from 'rekindle';
import type { GridFacts } from './view.js';

const PATIENCE = 3000;

export const NO_BROKER = 'The NATS server does not answer.';

/** A grid keeps its last reports while its NATS server is away, so only asking the server shows that they are old. */
export async function askBroker({ admin }: Grid): Promise<GridFacts | undefined> {
  const answer = admin.diagnose({ quick: true }).catch(() => undefined);
  const diagnosis = await Promise.race([answer, setTimeout(PATIENCE, undefined, { ref: false })]);
  return (
    diagnosis && { name: diagnosis.grid, server: diagnosis.broker?.server, historyProblem: diagnosis.historyProblem }
  );
}
