import { RecordLog } from '@rekindle/protocol';
import type { Cluster } from './cluster.js';

/** What a grid still holds although all of its tasks have ended. */
export async function leftoversOfTasks({ nodes, origins, store }: Cluster): Promise<string[]> {
  const leftovers: string[] = [];
  for (const { machine, node } of nodes) {
    if (!machine.isAlive) continue;
    const { running, waiting, resourcesInUse } = node.report();
    if (running + waiting !== 0)
      leftovers.push(`${machine.name} has ${running} slots in use and ${waiting} jobs waiting`);
    for (const [name, amount] of Object.entries(resourcesInUse)) {
      if (amount !== 0) leftovers.push(`${machine.name} has ${amount} ${name} in use`);
    }
    if (machine.isGoing && node.state !== 'stopped') leftovers.push(`${machine.name} is still ${node.state}`);
  }
  for (const { machine, client } of origins) {
    const { origin } = client;
    if (!machine.isAlive) continue;
    if (origin.runs.all().length > 0) leftovers.push(`${machine.name} has runs`);
    if (origin.roster.all().some(({ tickets }) => tickets.size > 0)) leftovers.push(`${machine.name} has open tickets`);
  }
  for (const prefix of ['spec', 'journal', 'checkpoint']) {
    for (const key of await store.keys('lasting', prefix)) {
      const end = await new RecordLog<{ keepsWork?: boolean }>(store, 'expiring', `end.${key.split('.')[1]}`).last();
      if (!end?.record.keepsWork) leftovers.push(`the store keeps ${key} for ever`);
    }
  }
  // Those of an origin that has gone are left to expire.
  for (const key of await store.keys('expiring', 'checkpoint')) {
    const owner = origins.find(({ client }) => key.includes(client.origin.peer.id));
    if (!owner?.machine.isGoing) leftovers.push(`the store keeps ${key}`);
  }
  return leftovers;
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
