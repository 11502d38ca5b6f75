import { GridError } from '@rekindle/core';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { JobReports } from './job-reports.js';
import { NodeJob } from './node-job.js';

test.each([
  ['CHECKPOINT_REFUSED', 'interrupted'],
  ['STORE_REFUSED', 'exception'],
] as const)('a job that throws after %s is kept for the next owner as %s', async (code, cause) => {
  const kept: string[] = [];
  const custody = { ended: (_: NodeJob, ending: any) => void kept.push(ending.cause) };
  const world = { log: pino({ level: 'silent' }), clock: { now: () => 0 } };
  const reports = new JobReports({ delete() {} }, custody, world, () => false);
  const session = { call: () => Promise.reject(new GridError(code, 'No.')), link: { send() {} } };
  const job = new NodeJob({ session, rules: { term: 1 } } as any, 1, 0, undefined, 0);
  const error = await reports.call(job, { type: 'checkpoint' } as any).catch((thrown) => thrown);
  reports.failed(job, 'exception', error);
  expect(kept).toEqual([cause]);
});
