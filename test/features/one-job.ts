import { GridTask, GridTaskName, type JobContext } from 'rekindle';

/** A task whose one job is `body`. It needs inline nodes, since the body is a test's closure. */
export function oneJob<TValue>(body: (job: JobContext) => TValue, name = 'one-job') {
  return GridTaskName(name)(
    class extends GridTask {
      split = () => [0];
      execute = (_: number, job: JobContext) => body(job);
      reduce = ([value]: Awaited<TValue>[]) => value;
    },
  );
}
