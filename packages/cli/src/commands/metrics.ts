import { setTimeout as delay } from 'node:timers/promises';
import { MOVE_KINDS } from '@rekindle/display';
import { AggregatorRegistry } from 'prom-client';
import { DURATION_BOUNDS, type GridAdmin, type MoveKind, messageOf, type NodeReport, type TaskMetrics } from 'rekindle';
import type { GridFlags } from '../flags.js';
import { type HttpAnswer, type HttpFlags, serveHttp } from '../http.js';
import { print } from '../output.js';
import { afterRollCall } from '../roll-call.js';
import { stopSignal } from '../signals.js';

const BROKER_PATIENCE = 4000;

interface Sample {
  readonly value: number;
  readonly labels?: Readonly<Record<string, string | number>>;
  readonly metricName?: string;
}

function histogramOf({ jobDurations: { buckets, sum } }: TaskMetrics): Sample[] {
  const name = 'rekindle_job_duration_seconds';
  let count = 0;
  const bounds = [...DURATION_BOUNDS.map((ms) => ms / 1000), '+Inf'].map((le, at) => {
    count += buckets[at] ?? 0;
    return { metricName: `${name}_bucket`, labels: { le }, value: count };
  });
  return [...bounds, { metricName: `${name}_sum`, value: sum / 1000 }, { metricName: `${name}_count`, value: count }];
}

const OF_EACH_TASK: Readonly<
  Record<string, [type: string, help: string, read: (task: TaskMetrics) => number | Sample[]]>
> = {
  running_tasks: ['gauge', 'Tasks that are running.', (task) => task.runningTasks],
  waiting_tasks: ['gauge', 'Tasks that wait for a node or an owner.', (task) => task.waitingTasks],
  oldest_waiting_task_seconds: ['gauge', 'The age of the oldest waiting task.', (task) => task.oldestWaiting / 1000],
  unstarted_jobs: ['gauge', 'Jobs that no node has been sent.', (task) => task.unstartedJobs],
  failovers_total: [
    'counter',
    'Jobs that a failover policy has moved.',
    ({ moves }) =>
      Object.keys(MOVE_KINDS).map((cause) => ({ labels: { cause }, value: moves[cause as MoveKind] ?? 0 })),
  ],
  job_duration_seconds: ['histogram', 'How long the attempts that gave a value took.', histogramOf],
};

function registryOf(tasks: readonly TaskMetrics[], nodes: readonly NodeReport[]) {
  const family = (name: string, type: string, help: string, values: Sample[]) => {
    return {
      name: `rekindle_${name}`,
      type,
      help,
      aggregator: 'sum',
      values: values.map((each) => ({ labels: {}, ...each })),
    };
  };
  const serving = nodes.filter(({ draining }) => !draining);
  const families = Object.entries(OF_EACH_TASK).map(([name, [type, help, read]]) => {
    const samples = tasks.flatMap((task) => {
      const figure = read(task);
      const own: Sample[] = typeof figure === 'number' ? [{ value: figure }] : figure;
      return own.map((sample) => ({ ...sample, labels: { task: task.name, ...sample.labels } }));
    });
    return family(name, type, help, samples);
  });
  return AggregatorRegistry.aggregate([
    [
      family('nodes', 'gauge', 'Nodes that take jobs.', [{ value: serving.length }]),
      family('slots', 'gauge', 'Their slots.', [{ value: serving.reduce((sum, { slots }) => sum + slots, 0) }]),
      ...families,
    ],
  ]);
}

/** Zeros would tell an autoscaler that there is no work, so a scrape fails while the grid cannot be seen. */
async function scrape(admin: GridAdmin): Promise<HttpAnswer> {
  try {
    const silence = delay(BROKER_PATIENCE, undefined, { ref: false }).then(() => undefined);
    const tasks = await Promise.race([admin.diagnose({ quick: true }).then(() => admin.metrics()), silence]);
    if (!tasks) return [503, 'The NATS server does not answer.\n'];
    const registry = registryOf(tasks, admin.nodes());
    return [200, await registry.metrics(), registry.contentType];
  } catch (error) {
    return [503, `The grid cannot be seen: ${messageOf(error)}\n`];
  }
}

export function metrics(flags: GridFlags & HttpFlags): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const stopped = stopSignal();
    await admin.metrics();
    const url = await serveHttp(flags, async (path) => {
      if (path === '/metrics') return scrape(admin);
      return path === '/healthz' ? [200, 'ok\n'] : [404, 'Try /metrics or /healthz.\n'];
    });
    await print(`${url}/metrics`);
    await stopped;
  });
}
