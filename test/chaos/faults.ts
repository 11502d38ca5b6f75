import { spawnSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import type { NatsServer } from '../support/nats-server.js';
import type { NatsProxy } from '../support/proxy.js';
import { type Fleet, type FleetNode, nextJobs } from './fleet.js';
import type { Incidents } from './incidents.js';
import type { GridFault, NodeFault, Strike, Wave } from './plan.js';
import type { Workload } from './workload.js';

const DROP_EVERY = 3;
const SLOW_LINK = { bitsPerSecond: 2e6, roundTripMs: 200 };

export interface Stage {
  readonly server: NatsServer;
  readonly originProxy: NatsProxy;
  readonly fleet: Fleet;
  readonly workload: Workload;
  readonly incidents: Incidents;
  /** Called for each fault once it has been dealt. */
  landed(fault: NodeFault | GridFault | 'join' | 'scale to zero'): void;
}

async function slowDown(proxy: NatsProxy, ms: number): Promise<void> {
  proxy.throttle(SLOW_LINK);
  await setTimeout(ms);
  proxy.throttle({});
}

const ON_NODE: Record<NodeFault, (node: FleetNode, ms: number, fleet: Fleet) => unknown> = {
  'node kill': (node, _, fleet) => fleet.end(node, 'SIGKILL'),
  drain: (node, _, fleet) => fleet.end(node, 'SIGTERM'),
  async freeze({ child }, ms) {
    child.signal('SIGSTOP');
    await setTimeout(ms);
    child.signal('SIGCONT');
  },
  async 'executor kill'({ child }) {
    // A node has no executor for a moment while it replaces one.
    let pids = child.workerPids();
    for (; pids.length === 0; pids = child.workerPids()) await setTimeout(50);
    // Unlike process.kill, this does not throw for one that has just ended.
    spawnSync('sh', ['-c', `kill -9 ${pids.join(' ')}`]);
  },
  'link reset': ({ proxy }) => proxy.reset(),
  'slow link': ({ proxy }, ms) => slowDown(proxy, ms),
  async partition({ proxy }, ms) {
    proxy.partition();
    await setTimeout(ms);
    proxy.heal();
  },
  async 'message drop'({ proxy }, ms) {
    let seen = 0;
    proxy.drop = () => seen++ % DROP_EVERY === 0;
    await setTimeout(ms);
    proxy.drop = undefined;
  },
};

/** Does what must come before the wave, since a process cannot start while the broker is down. */
async function prepare({ fault, forMs }: Strike<GridFault>, stage: Stage): Promise<() => unknown> {
  const { server, originProxy, workload } = stage;
  if (fault === 'owner kill') return workload.startOwner(server.url, 'SIGKILL');
  if (fault === 'owner stop') return workload.startOwner(server.url, 'SIGTERM');
  if (fault === 'origin link reset') return () => originProxy.reset();
  if (fault === 'origin slow link') return () => slowDown(originProxy, forMs);
  return async () => {
    await server.kill();
    await setTimeout(forMs / 3);
    await server.restart();
  };
}

/** Drains every node. The next wave starts new ones. */
export async function scaleToZero({ fleet, incidents, landed }: Stage): Promise<void> {
  const nodes = fleet.seats.filter((node) => node !== undefined);
  for (const { name } of nodes) incidents.begin(name);
  await Promise.all(nodes.map((node) => fleet.end(node, 'SIGTERM')));
  landed('scale to zero');
}

/** Each fault waits until jobs are on their way to its victim, so that none lands on an idle grid. */
export async function runWave({ seats, onNodes, onGrid }: Wave, stage: Stage): Promise<void> {
  const { fleet, originProxy, incidents, landed } = stage;
  const [joined, dealToGrid] = await Promise.all([fleet.fill(), prepare(onGrid, stage)]);
  for (let join = 0; join < joined; join++) landed('join');

  async function deal({ fault, afterMs }: Strike<NodeFault | GridFault>, proxy: NatsProxy, act: () => unknown) {
    await nextJobs(proxy);
    await setTimeout(afterMs);
    await act();
    landed(fault);
  }

  await Promise.all([
    ...onNodes.map((strike, at) => {
      const node = fleet.seats[seats[at] as number] as FleetNode;
      return deal(strike, node.proxy, async () => {
        const end = incidents.begin(node.name);
        await ON_NODE[strike.fault](node, strike.forMs, fleet);
        end();
      });
    }),
    deal(onGrid, originProxy, dealToGrid),
  ]);
}
