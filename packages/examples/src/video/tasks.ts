import {
  attributeTopology,
  GridTask,
  GridTaskName,
  GridTaskOptions,
  GridTaskSpis,
  type JobInput,
  type JobResult,
} from 'rekindle';
import { assign, setup } from 'xstate';
import { stages, type Work } from './stages.js';

export interface Film {
  readonly scenes: string[];
  /** A folder that every node can reach. */
  readonly storage: string;
}

interface Attempt {
  readonly attempt: number;
  readonly node: string;
  readonly error: string | undefined;
}

const types: {
  input?: JobInput<{ scene: string; storage: string }>;
  context?: Work & { bytes: Uint8Array };
  output?: Uint8Array;
} = {};

const chunkMachine = setup({ types, actors: stages }).createMachine({
  id: 'chunk',
  context: ({ input: { arg, job } }) => ({ ...arg, job, file: '', bytes: new Uint8Array() }),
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
        onDone: { target: 'uploading', actions: assign({ file: ({ event }) => event.output }) },
      },
    },
    uploading: {
      invoke: {
        src: 'upload',
        input: ({ context }) => context,
        onDone: { target: 'done', actions: assign({ bytes: ({ event }) => event.output }) },
      },
    },
    done: { type: 'final' },
  },
  output: ({ context }) => context.bytes,
});

@GridTaskName('render-video')
@GridTaskSpis({ topologySpi: attributeTopology({ ffmpeg: true }) })
// A chunk that moves resumes at the stage that it had reached. One that hangs gets a second copy, and later is stopped.
@GridTaskOptions({ checkpointStates: true, backupAfter: 30_000, jobTimeout: 120_000 })
export class RenderVideo extends GridTask {
  private readonly history: Attempt[][] = [];

  split({ scenes, storage }: Film) {
    return scenes.map((scene) => ({ scene, storage }));
  }

  actor = chunkMachine;

  override result(res: JobResult) {
    const attempt = { attempt: res.attempt, node: res.node.name, error: res.error?.message };
    this.history[res.index] = [...(this.history[res.index] ?? []), attempt];
    return super.result(res);
  }

  reduce(chunks: Uint8Array[]) {
    return { video: Buffer.concat(chunks), history: this.history };
  }
}
