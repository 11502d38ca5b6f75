import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { generate } from 'selfsigned';
import { onTestFinished } from 'vitest';

const PREFIX = '/grid';

/** A TLS proxy on loopback, set up as the manual says, that serves a dashboard under a path. Gives its address. */
export async function behindTlsProxy(port: number): Promise<string> {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    algorithm: 'sha256',
  });
  const proxy = createServer({ cert, key }, (asked, answer) => {
    if (!asked.url!.startsWith(`${PREFIX}/`)) return void answer.writeHead(404).end();
    const headers = { ...asked.headers, host: 'localhost', 'x-forwarded-proto': 'https' };
    const passed = request(
      { host: '127.0.0.1', port, path: asked.url!.slice(PREFIX.length), headers, agent: false },
      (reply) => {
        // The page may have been closed meanwhile.
        if (answer.destroyed) return void reply.destroy();
        answer.writeHead(reply.statusCode!, reply.headers);
        pipeline(reply, answer, () => {});
      },
    );
    passed.on('error', () => (answer.headersSent ? answer.destroy() : answer.writeHead(502).end())).end();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `https://127.0.0.1:${(proxy.address() as AddressInfo).port}${PREFIX}/`;
}
