import { counted } from '@rekindle/display';
import type { Grid, TaskHandle } from 'rekindle';
import { EXIT } from './exit.js';
import { printJson } from './output.js';
import { showProgress } from './progress.js';
import { type StopSignal, stopSignal } from './signals.js';
import { say } from './status-line.js';
import { tellWaitReasons } from './wait-reason.js';

/** Shows a task's progress and prints its output. If a signal comes first, it gives that instead. */
export async function follow(grid: Grid, task: TaskHandle): Promise<StopSignal | undefined> {
  const signalled = stopSignal();
  const stops = [showProgress(grid, task, () => performance.now()), tellWaitReasons(grid, task)];
  const hideProgress = (): void => {
    for (const stop of stops) stop();
  };
  const printed = task.result.then(async (output) => {
    hideProgress();
    await printJson(output);
    const [first] = task.failures;
    if (!first) return undefined;
    say(`The output leaves out ${counted(task.failures.length, 'failed job')}. The first: ${first.error.message}`);
    process.exitCode = EXIT.partial;
    return undefined;
  });
  const signal = await Promise.race([printed, signalled]).finally(hideProgress);
  if (signal) process.exitCode = EXIT[signal];
  return signal;
}
