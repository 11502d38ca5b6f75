import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { LocalNode } from 'rekindle';
import { type HttpAnswer, type HttpFlags, serveHttp } from './http.js';

/** Gives `undefined` while the node starts. */
type CurrentNode = () => LocalNode | undefined;

function readiness(node: LocalNode | undefined): string {
  if (node?.state !== 'serving') return node?.state ?? 'starting';
  return node.connected ? 'ready' : 'disconnected';
}

/** A restart cannot mend an outage of NATS, and would lose the running jobs. It can bring a new credential. */
function health(node: LocalNode | undefined): HttpAnswer {
  if (node?.refusal) return [503, 'refused by NATS; the log says why\n'];
  return [200, node?.connected === false ? 'reconnecting to NATS\n' : 'ok\n'];
}

const GAUGES: Readonly<Record<string, [help: string, read: (node: LocalNode) => number | boolean]>> = {
  ready: ['1 while the node is connected and takes jobs.', (node) => readiness(node) === 'ready'],
  connected: ['1 while the node has its connection to NATS.', (node) => node.connected],
  draining: ['1 once the node takes no more jobs.', (node) => node.report().draining],
  slots: ['Jobs that the node can run at once.', (node) => node.report().slots],
  running_jobs: ['Slots in use.', (node) => node.report().running],
  waiting_jobs: ['Jobs that wait on the node for a slot.', (node) => node.report().waiting],
  child_processes: ['Executors, and the coordinator if there is one.', (node) => node.pids.length],
};

function createRegistry(current: CurrentNode): Registry {
  const register = new Registry();
  const registers = [register];
  collectDefaultMetrics({ register });
  for (const [name, [help, read]] of Object.entries(GAUGES)) {
    new Gauge({
      name: `rekindle_node_${name}`,
      help,
      registers,
      collect() {
        const node = current();
        this.set(node ? Number(read(node)) : 0);
      },
    });
  }
  new Counter({
    name: 'rekindle_node_attempts_total',
    help: 'Attempts that have ended on the node, with a value (finished) or without (failed).',
    labelNames: ['outcome'],
    registers,
    collect() {
      const report = current()?.report();
      this.reset();
      for (const outcome of ['finished', 'failed'] as const) this.inc({ outcome }, report?.[outcome] ?? 0);
    },
  });
  return register;
}

/** Serves /metrics, /healthz and /readyz for the life of the process, and gives their address. */
export function serveMonitoring(flags: HttpFlags, current: CurrentNode): Promise<string> {
  const registry = createRegistry(current);
  return serveHttp(flags, async (path) => {
    if (path === '/metrics') return [200, await registry.metrics(), registry.contentType];
    if (path === '/healthz') return health(current());
    if (path !== '/readyz') return [404, 'Try /metrics, /healthz or /readyz.\n'];
    const state = readiness(current());
    return [state === 'ready' ? 200 : 503, `${state}\n`];
  });
}
