import { type JobContext, JobFailoverError } from 'rekindle';

export function doubleOnSecondTry(x: number, job: JobContext): number {
  if (job.attempt === 1) throw new JobFailoverError('not here');
  return x * 2;
}
