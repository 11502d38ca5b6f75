import { type GridError, type GridOptions, startGrid } from 'rekindle';
import { onTestFinished } from 'vitest';
import { startNatsServer } from './nats-server.js';
import { startNodeProcess } from './processes.js';
import { type ProxyOptions, startProxy } from './proxy.js';

/** A grid that stops when the test ends. */
export async function testGrid(options: GridOptions) {
  const grid = await startGrid(options);
  onTestFinished(() => grid.stop());
  return grid;
}

/** A nats-server that stops when the test ends. */
export async function testServer(options?: Parameters<typeof startNatsServer>[0]) {
  const server = await startNatsServer(options);
  onTestFinished(() => server.stop());
  return server;
}

/** A proxy in front of `server` that stops when the test ends. */
export async function testProxy(server: { readonly port: number }, options?: ProxyOptions) {
  const proxy = await startProxy(server, options);
  onTestFinished(() => proxy.stop());
  return proxy;
}

/** A nats-server, a `rekindle node` process for each name, and a grid in this process that sees them all. */
export async function testCluster(module: URL, names: string[], options: GridOptions = {}, flags: string[] = []) {
  const server = await testServer();
  const addNode = (name: string, ownFlags = flags) => startNodeProcess(module, server.url, name, ownFlags);
  const started = await Promise.all(names.map((name) => addNode(name)));
  const grid = await testGrid({ servers: server.url, ...options });
  await grid.waitForNodes(names.length);
  return { server, grid, addNode, nodes: Object.fromEntries(started.map((node) => [node.name, node])) };
}

/** The error of a promise that must reject. */
export function failureOf(promise: Promise<unknown>): Promise<GridError> {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${String(value)}`)),
    (error) => error,
  );
}
