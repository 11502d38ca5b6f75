import { counted, formatCount } from '@rekindle/display';
import type { StoreReport, StreamReport } from 'rekindle';
import { type Check, checked } from './checks.js';

const SAFE_REPLICAS = 3;
const NEARLY_FULL = 0.8;

const inMiB = (bytes: number): string => formatCount(Math.ceil(bytes / 2 ** 20));

function problemOf({ name, isClustered, replicas, liveReplicas, bytes, maxBytes }: StreamReport): string | false {
  if (liveReplicas < replicas) return 'Bring back the servers that are down.';
  if (isClustered && replicas < SAFE_REPLICAS) {
    return `The loss of one server stops it: run "nats stream edit ${name} --replicas ${SAFE_REPLICAS}".`;
  }
  // The history drops its oldest entries.
  const isNearlyFull = !name.endsWith('_HISTORY') && maxBytes !== undefined && bytes > NEARLY_FULL * maxBytes;
  return isNearlyFull && `It is nearly full: raise it with "nats stream edit ${name} --max-bytes".`;
}

function streamCheck(stream: StreamReport): Check {
  const { name, replicas, liveReplicas, bytes, maxBytes } = stream;
  const copies = counted(replicas, 'replica') + (liveReplicas < replicas ? ` (${liveReplicas} up to date)` : '');
  const size = maxBytes === undefined ? inMiB(bytes) : `${inMiB(bytes)} of ${inMiB(maxBytes)}`;
  return checked(`stream ${name}`, `${copies}, ${size} MiB.`, problemOf(stream));
}

export function storeChecks({ domain, streams, problem, historyProblem }: StoreReport): Check[] {
  if (problem) return [checked('JetStream', 'Not usable.', problem)];
  const where = domain === undefined ? 'On.' : `On, in the domain "${domain}".`;
  const facts = streams.length > 0 ? where : `${where} This grid has stored nothing yet.`;
  const history = historyProblem ? [checked('history', 'Not kept.', historyProblem)] : [];
  return [checked('JetStream', facts), ...history, ...streams.map(streamCheck)];
}
