import { once } from 'node:events';
import {
  GridTask,
  GridTaskDurable,
  GridTaskName,
  GridTaskOptions,
  type JobContext,
  JobFailoverError,
  type JobFailure,
  type JobInput,
} from 'rekindle';
import { assign, fromPromise, setup } from 'xstate';

/* The tasks in the recorded stores. Old recordings are replayed through them, so what they do must never change. */

export const stage = {
  /** While recording, some jobs never finish. */
  recording: false,
  /** What has run in this process. */
  ran: [] as string[],
  onCrossing: () => {},
};

async function stallIfRecording(where: string, job: JobContext): Promise<void> {
  stage.ran.push(where);
  if (stage.recording) await once(job.signal, 'abort');
}

@GridTaskName('survey')
@GridTaskDurable()
@GridTaskOptions({ partialResults: true })
export class Survey extends GridTask {
  shared() {
    return { since: new Date(0), units: new Map([['depth', 'm']]), mask: new Uint8Array([1, 2]), limit: 2n ** 70n };
  }

  split({ sites }: { sites: string[] }) {
    return sites.map((site) => ({ site }));
  }

  async execute({ site }: { site: string }, job: JobContext) {
    if (site === 'broken') throw Object.assign(new RangeError('No such site.'), { code: 'E_SITE' });
    if (site === 'slow' && job.attempt === 1) {
      await job.saveCheckpoint('depth reached', { metres: 40 });
      throw new JobFailoverError('Try elsewhere.');
    }
    if (site === 'slow') await stallIfRecording('survey slow', job);
    else stage.ran.push(`survey ${site}`);
    return { site, attempt: job.attempt, checkpoint: await job.loadCheckpoint('depth reached') };
  }

  reduce(values: unknown[], failures: readonly JobFailure[]) {
    return { values, failures: failures.map(({ arg, error }) => ({ arg, code: error.code, cause: error.cause })) };
  }
}

@GridTaskName('tally')
@GridTaskDurable()
@GridTaskOptions({ window: 4 })
export class Tally extends GridTask {
  largest = 0;

  *split(count: number) {
    for (let n = 1; n <= count; n++) yield n;
  }

  async execute(n: number, job: JobContext) {
    if (n === 18 || n > 19) await stallIfRecording(`tally ${n}`, job);
    else stage.ran.push(`tally ${n}`);
    // Large, so that the journal is soon compacted.
    return String(n).padEnd(60_000);
  }

  initial() {
    return [] as number[];
  }

  fold(seen: number[], value: string) {
    this.largest = Math.max(this.largest, Number(value));
    return [...seen, Number(value)];
  }

  finish(seen: number[]) {
    return { seen, largest: this.largest };
  }
}

@GridTaskName('kiln')
@GridTaskDurable()
@GridTaskOptions({ checkpointStates: true })
export class Kiln extends GridTask {
  split(pots: number) {
    return [pots];
  }

  actor = setup({
    types: { input: {} as JobInput<number>, context: {} as { job: JobContext; pots: number } },
    actors: {
      shape: fromPromise(async () => void stage.ran.push('kiln shape')),
      fire: fromPromise(({ input }: { input: JobContext }) => stallIfRecording('kiln fire', input)),
    },
  }).createMachine({
    context: ({ input }) => ({ job: input.job, pots: input.arg }),
    initial: 'shaping',
    states: {
      shaping: {
        invoke: {
          src: 'shape',
          onDone: { target: 'firing', actions: assign({ pots: ({ context }) => context.pots * 2 }) },
        },
      },
      firing: { invoke: { src: 'fire', input: ({ context }) => context.job, onDone: 'cooled' } },
      cooled: { type: 'final' },
    },
    output: ({ context }) => context.pots,
  });
}

/** Since format 2. */
@GridTaskName('ferry')
@GridTaskDurable()
export class Ferry extends GridTask {
  split(cargo: string) {
    return [cargo];
  }

  execute(cargo: string) {
    stage.ran.push(`ferry ${cargo}`);
    stage.onCrossing();
    return `${cargo} landed`;
  }
}

export const STORED_TASKS = [Survey, Tally, Kiln, Ferry];
