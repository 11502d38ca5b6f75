import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CommandError } from './exit.js';

export interface HttpFlags {
  readonly httpPort?: number;
  readonly httpHost?: string;
}

export type HttpAnswer = [status: number, body: string, type?: string];

/** Answers requests for the life of the process, and gives the address. */
export async function serveHttp(
  { httpPort, httpHost = '127.0.0.1' }: HttpFlags,
  answer: (path: string | undefined) => Promise<HttpAnswer>,
): Promise<string> {
  const server = createServer(async ({ url }, response) => {
    const [status, body, type = 'text/plain'] = await answer(url?.split('?')[0]).catch(
      (error: Error): HttpAnswer => [500, `${error.message}\n`],
    );
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  await once(server.listen(httpPort, httpHost), 'listening').catch((error: Error) => {
    throw new CommandError(`Cannot serve metrics (${error.message}). Choose another --http-port or --http-host.`);
  });
  const { address, family, port } = server.address() as AddressInfo;
  return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
}
