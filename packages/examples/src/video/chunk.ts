import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type JobContext, JobFailoverError, type JobInput } from 'rekindle';
import { assign, fromPromise, setup } from 'xstate';

const TOOL = process.env.MEDIA_TOOL ?? fileURLToPath(new URL('./stub-tool.mjs', import.meta.url));

export interface Chunk {
  readonly title: string;
  readonly is4k: boolean;
  readonly folder: string;
}

/** A chunk on its way. All nodes share its folder, so checkpoints and the journal need only the names of its files. */
interface Work extends Chunk {
  readonly job: JobContext;
  /** What the last step made. */
  readonly file: string;
}

function step(name: string, write: (work: Work, output: string) => Promise<unknown>) {
  return fromPromise<string, Work>(async ({ input: work }) => {
    // Named for the attempt too, since a backup copy may be at the same step at the same time.
    const output = join(work.folder, `${work.job.index}-${work.job.attempt}.${name}`);
    await write(work, output);
    return output;
  });
}

function toolStep(name: string) {
  return step(name, ({ file, job }, output) => {
    // The signal ends the tool on a cancel, on a timeout, and when the other copy of the job wins.
    const options = { signal: job.signal, killSignal: 'SIGKILL' } as const;
    return promisify(execFile)(process.execPath, [TOOL, name, file, output], options).catch((cause) => {
      throw new JobFailoverError(`The ${name} tool ended with ${cause.signal ?? cause.code}`, { cause });
    });
  });
}

const types: { input?: JobInput<Chunk>; context?: Work; output?: string } = {};
const actors = {
  fetch: step('fetch', ({ folder, title }, output) =>
    mkdir(folder, { recursive: true }).then(() => writeFile(output, title)),
  ),
  render: toolStep('render'),
  encode: toolStep('encode'),
};

/** One job of the `render-chunks` stage. Its value is the name of the encoded file. */
export const chunkMachine = setup({ types, actors }).createMachine({
  id: 'chunk',
  context: ({ input: { arg, job } }) => ({ ...arg, job, file: '' }),
  initial: 'fetching',
  states: {
    fetching: {
      invoke: {
        src: 'fetch',
        input: ({ context }) => context,
        onDone: { target: 'rendering', actions: assign({ file: ({ event }) => event.output }) },
      },
    },
    rendering: {
      invoke: {
        src: 'render',
        input: ({ context }) => context,
        onDone: { target: 'encoding', actions: assign({ file: ({ event }) => event.output }) },
      },
    },
    encoding: {
      invoke: {
        src: 'encode',
        input: ({ context }) => context,
        onDone: { target: 'done', actions: assign({ file: ({ event }) => event.output }) },
      },
    },
    done: { type: 'final' },
  },
  output: ({ context }) => context.file,
});
