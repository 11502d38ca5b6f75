import { appendFile, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  attributeTopology,
  GridTask,
  GridTaskDurable,
  GridTaskName,
  GridTaskOptions,
  GridTaskSpis,
  type JobContext,
} from 'rekindle';
import { type Chunk, chunkMachine } from './chunk.js';

export interface Scene {
  readonly title: string;
  readonly is4k?: boolean;
}

interface Film {
  readonly scenes: Scene[];
  /** One that every node can reach. */
  readonly folder: string;
}

/** Its stages are subtasks, so they are durable too: a new attempt at its one job joins them where they stand. */
@GridTaskName('produce-video')
@GridTaskDurable()
export class ProduceVideo extends GridTask {
  split(film: Film) {
    return [film];
  }

  async execute(film: Film, job: JobContext): Promise<string> {
    const chunks = await job.execute(RenderChunks, film);
    const [video] = await job.execute(JoinChunks, { chunks, video: join(film.folder, 'video') });
    return video as string;
  }

  reduce([video]: string[]) {
    return video;
  }
}

@GridTaskName('render-chunks')
// Unlike the default policy, this one tries a node again, and there may be only one.
@GridTaskSpis({ failoverSpi: 'backoff', topologySpi: attributeTopology({ ffmpeg: true }) })
@GridTaskOptions({
  // A chunk that moves resumes at the step that it had reached. One that hangs gets a second copy, and later is stopped.
  checkpointStates: true,
  backupAfter: 30_000,
  jobTimeout: 120_000,
  resources: ({ is4k }: Chunk) => (is4k ? { memory: 512 } : {}),
})
export class RenderChunks extends GridTask {
  split({ scenes, folder }: Film): Chunk[] {
    return scenes.map(({ title, is4k = false }) => ({ title, is4k, folder }));
  }

  actor = chunkMachine;
}

interface Parts {
  readonly chunks: string[];
  readonly video: string;
}

@GridTaskName('join-chunks')
export class JoinChunks extends GridTask {
  split(parts: Parts) {
    return [parts];
  }

  /** The video appears whole or not at all, however often this starts. */
  async execute({ chunks, video }: Parts, job: JobContext) {
    const partial = `${video}.${job.attempt}`;
    await writeFile(partial, '');
    for (const chunk of chunks) await appendFile(partial, await readFile(chunk));
    await rename(partial, video);
    return video;
  }
}
