import { toToken } from '@rekindle/protocol';
import type { Cluster } from './cluster.js';

/** What a grid still holds although all of its tasks have ended. */
export async function leftoversOfTasks(
  { nodes, origins, store }: Cluster,
  succeeded: readonly string[],
): Promise<string[]> {
  const leftovers: string[] = [];
  for (const { machine, node } of nodes) {
    if (!machine.isAlive) continue;
    const { running, waiting, resourcesInUse } = node.report();
    if (running + waiting !== 0)
      leftovers.push(`${machine.name} has ${running} slots in use and ${waiting} jobs waiting`);
    for (const [name, amount] of Object.entries(resourcesInUse)) {
      if (amount !== 0) leftovers.push(`${machine.name} has ${amount} ${name} in use`);
    }
    if (!machine.isGoing) for (const id of node.keptTasks) leftovers.push(`${machine.name} keeps attempts of ${id}`);
    if (machine.isGoing && node.state !== 'stopped') leftovers.push(`${machine.name} is still ${node.state}`);
  }
  for (const { machine, client } of origins) {
    const { origin } = client;
    if (!machine.isAlive) continue;
    if (origin.runs.all().length > 0) leftovers.push(`${machine.name} has runs`);
    if (origin.roster.all().some(({ tickets }) => tickets.size > 0)) leftovers.push(`${machine.name} has open tickets`);
  }
  const tokens = new Set(succeeded.map(toToken));
  for (const key of await store.allKeys('lasting')) {
    if (key.split('.').some((part) => tokens.has(part))) leftovers.push(`the store keeps ${key} of a finished task`);
  }
  for (const key of await store.allKeys('queue')) if (!key.endsWith('.kept')) leftovers.push(`the queue keeps ${key}`);
  // Those of an origin that has gone are left to expire.
  for (const key of await store.keys('expiring', 'checkpoint')) {
    const owner = origins.find(({ client }) => key.includes(client.origin.peer.id));
    if (!owner?.machine.isGoing) leftovers.push(`the store keeps ${key}`);
  }
  return leftovers;
}

/** What the store holds although all of its tasks have ended and expired. */
export async function leftoversOfRetention({ store }: Cluster): Promise<string[]> {
  const keys = [...(await store.allKeys('lasting')), ...(await store.allKeys('queue'))];
  // A limit has one record, which belongs to no task.
  return keys.filter((key) => !key.startsWith('limit.')).map((key) => `the store keeps ${key} past its retention`);
}

/** What would keep a process alive although its grid has stopped. */
export function leftoversOfProcesses({ machines, workers }: Cluster): string[] {
  const leftovers: string[] = [];
  for (const { name, isAlive, pendingTimers, listeners } of machines) {
    if (isAlive && pendingTimers > 0) leftovers.push(`${name} has ${pendingTimers} timers`);
    if (isAlive && listeners.size > 0) leftovers.push(`${name} has ${listeners.size} subscriptions`);
  }
  for (const { machine, role } of workers) if (machine.isAlive) leftovers.push(`${machine.name} has a live ${role}`);
  return leftovers;
}
