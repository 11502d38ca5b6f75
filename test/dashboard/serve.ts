import { once } from 'node:events';
import { type IncomingMessage, type RequestOptions, request } from 'node:http';
import { type DashboardOptions, startDashboard } from '@rekindle/dashboard';
import { onTestFinished } from 'vitest';

/** A dashboard that closes when the test ends. */
export async function testDashboard(options: DashboardOptions) {
  const dashboard = await startDashboard(options);
  onTestFinished(() => dashboard.close());
  const { port } = new URL(dashboard.url);

  /** Unlike `fetch`, this sends any Host header and path as given. It connects to loopback only. */
  async function ask(path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    const sent = request({ ...options, host: '127.0.0.1', port, path, agent: false }).end();
    const [response] = await once(sent, 'response');
    return response.on('error', () => {}).resume();
  }
  const statusOf = async (path: string, options?: RequestOptions) => (await ask(path, options)).statusCode;
  return { ...dashboard, port: Number(port), ask, statusOf };
}
