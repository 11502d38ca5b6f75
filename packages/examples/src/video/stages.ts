import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type JobContext, JobFailoverError } from 'rekindle';
import { fromPromise } from 'xstate';

const TOOL = process.env.MEDIA_TOOL ?? fileURLToPath(new URL('./stub-tool.mjs', import.meta.url));

/** A chunk on its way. Its files are in storage that all nodes share, so a checkpoint needs only their names. */
export interface Work {
  readonly job: JobContext;
  readonly storage: string;
  readonly scene: string;
  /** What the last stage made. */
  readonly file: string;
}

/** Named for the attempt too, since a backup copy may be at the same stage at the same time. */
function outputOf(stage: string, { storage, job }: Work): string {
  return join(storage, `${job.index}-${job.attempt}.${stage}`);
}

function stage<TOutput>(name: string, run: (work: Work, output: string) => Promise<TOutput>) {
  return fromPromise<TOutput, Work>(({ input }) => {
    input.job.progress(name);
    return run(input, outputOf(name, input));
  });
}

function toolStage(name: string) {
  return stage(name, async ({ file, job }, output) => {
    // The signal ends the tool on a cancel, on a timeout, and when the other copy of the job wins.
    const options = { signal: job.signal, killSignal: 'SIGKILL' } as const;
    await promisify(execFile)(process.execPath, [TOOL, name, file, output], options).catch((cause) => {
      throw new JobFailoverError(`The ${name} tool ended with ${cause.signal ?? cause.code}`, { cause });
    });
    return output;
  });
}

export const stages = {
  fetch: stage('fetch', ({ scene }, output) => writeFile(output, scene).then(() => output)),
  render: toolStage('render'),
  encode: toolStage('encode'),
  /** The bytes travel to the caller as the job's value. */
  upload: stage<Uint8Array>('upload', ({ file }) => readFile(file)),
};
