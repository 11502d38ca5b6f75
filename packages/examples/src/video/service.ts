import { createServer, type IncomingMessage, type Server } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Grid, GridError, messageOf } from 'rekindle';
import { ProduceVideo, type Scene } from './tasks.js';

const MOST_BODY_BYTES = 65_536;
const STATUS_BY_CODE: Readonly<Record<string, number>> = { UNKNOWN_TASK: 404, TASK_ID_CONFLICT: 409 };

type Reply = [status: number, body: object];

async function scenesIn(request: IncomingMessage): Promise<Scene[] | undefined> {
  const isSmall = Number(request.headers['content-length']) <= MOST_BODY_BYTES;
  const body = isSmall && (await json(request).catch(() => undefined));
  return Array.isArray(body) && body.length > 0 && body.every((scene) => typeof scene?.title === 'string')
    ? body
    : undefined;
}

/** It keeps nothing itself, so any instance answers for any video, and it can be replaced at any moment. */
export function videoService(grid: Grid, storage: string): Server {
  async function reply(request: IncomingMessage): Promise<Reply> {
    const id = /^\/videos\/([\w-]{1,64})$/.exec(request.url ?? '')?.[1];
    if (!id) return [404, { error: 'Use /videos/<id>, with up to 64 letters, digits and dashes.' }];

    if (request.method === 'PUT') {
      const scenes = await scenesIn(request);
      if (!scenes) return [400, { error: 'Send up to 64 KiB of JSON, such as [{"title":"intro","is4k":true}].' }];
      // The same id and scenes again only join the first order.
      await grid.submit(ProduceVideo, { scenes, folder: join(storage, id) }, { id, detach: true }).accepted;
      return [202, { id }];
    }
    if (request.method === 'DELETE') {
      (await grid.attach(id)).cancel();
      return [202, { id }];
    }
    const { state, waitsFor, subtasks, output, error } = await grid.status(id, ProduceVideo);
    const stages = subtasks.map(({ name, state, progress }) => ({ name, state, done: progress.completed }));
    return [200, { state, waitsFor, stages, video: output, error: error?.message }];
  }

  return createServer(async (request, response) => {
    const [status, body] = await reply(request).catch((error): Reply => {
      const status = error instanceof GridError ? STATUS_BY_CODE[error.code] : undefined;
      return [status ?? 500, { error: messageOf(error) }];
    });
    response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
  });
}
