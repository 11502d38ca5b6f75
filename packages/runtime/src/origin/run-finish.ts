import type { JobFailure, Run } from '@rekindle/core';
import { isThenable } from '../support/waiting.js';
import type { RunJournal } from './run-plan.js';
import type { UserCode } from './user-code.js';

interface FinishingRun {
  readonly core: Pick<Run, 'task' | 'fail'>;
  readonly code: Pick<UserCode, 'reduces' | 'output'>;
  readonly journal: Pick<RunJournal, 'confirmOwnership'> | undefined;
  readonly usesCheckpoints: boolean;
  clearCheckpoints(): Promise<void>;
}

/** Has the task's code make the output, and ends the task's chart with it. */
export function finishRun(run: FinishingRun, gathered: unknown, failures: readonly JobFailure[]): void {
  const { core, code, journal } = run;
  if (journal && code.reduces) {
    // An owner that is lost in a long reduce() must not take finished jobs with it.
    journal
      .confirmOwnership()
      .then(() => core.task.hasEnded || finishWith(core, code.output(gathered, failures)))
      .catch((error) => core.fail(error));
    return;
  }
  const output = code.output(gathered, failures);
  // A durable task needs its checkpoints until its end is stored.
  if (journal || !run.usesCheckpoints) finishWith(core, output);
  else
    finishWith(
      core,
      Promise.all([output, run.clearCheckpoints()]).then(([value]) => value),
    );
}

function finishWith(core: FinishingRun['core'], output: unknown): void {
  if (!isThenable(output)) {
    core.task.send({ type: 'FINISH', output });
    return;
  }
  Promise.resolve(output).then(
    (value) => core.task.send({ type: 'FINISH', output: value }),
    (error) => core.fail(error),
  );
}
