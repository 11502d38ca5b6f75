import { counted, formatCount } from '@rekindle/display';
import { type BrokerReport, type Grid, GridError, type NodeReport } from 'rekindle';
import { type Check, checked } from '../checks.js';
import { EXIT } from '../exit.js';
import { taskLabel } from '../reports.js';
import { afterRollCall } from '../roll-call.js';
import { slotChecks } from '../slot-hint.js';
import { storeChecks } from '../store-checks.js';
import { table } from '../table.js';
import { VERSION } from '../version.js';
import { type AdminFlags, answer } from './admin.js';

const OLDEST_NODE = '20.19.0';
const OLDEST_SERVER = '2.9.10';

function versionCheck(program: string, version: string, oldest: string): Check {
  const isOlder = version.localeCompare(oldest, 'en', { numeric: true }) < 0;
  return checked(program, `Version ${version}.`, isOlder && `Upgrade to ${oldest} or newer.`, 'fail');
}

function brokerChecks({ server, version, roundTripMs, clusterSize, maxPayload, store }: BrokerReport): Check[] {
  const servers = clusterSize === undefined ? 'a cluster or leaf node' : counted(clusterSize, 'server');
  const limits = `${servers}, max_payload ${formatCount(maxPayload)} bytes`;
  return [
    checked('connection', `${server} answers in ${roundTripMs.toFixed(1)} ms (${limits}).`),
    versionCheck('nats-server', version, OLDEST_SERVER),
    ...(store ? storeChecks(store) : []),
  ];
}

function releaseChecks(nodes: readonly NodeReport[]): Check[] {
  const releases = [...new Set(nodes.map(({ release }) => release))].sort();
  const namesOn = (release: string) => nodes.flatMap((node) => (node.release === release ? node.name : [])).sort();
  const where = releases.map((release) => `${release} on ${namesOn(release).join(', ')}`).join('; ');
  const problem = releases.length > 1 && 'They work together, but may behave differently: finish the rollout.';
  return nodes.length > 0 ? [checked('releases', `${where}.`, problem)] : [];
}

function taskChecks(nodes: readonly NodeReport[]): Check[] {
  const served = new Map<string, Map<string, string[]>>();
  for (const node of nodes) {
    for (const task of node.tasks) {
      const versions = served.get(task.name) ?? new Map<string, string[]>();
      served.set(task.name, versions.set(taskLabel(task), [...(versions.get(taskLabel(task)) ?? []), node.name]));
    }
  }
  return [...served].map(([name, versions]) => {
    const where = [...versions].map(([label, names]) => `${label} on ${names.sort().join(', ')}`).sort();
    const problem = versions.size > 1 && "A job runs only on nodes with its origin's version: finish the rollout.";
    return checked(`task ${name}`, `${where.join('; ')}.`, problem);
  });
}

async function gridChecks({ admin }: Grid): Promise<Check[]> {
  const { grid, broker, fastFailureDetection: fast, protocolMismatch } = await admin.diagnose();
  const nodes = admin.nodes().filter(({ draining }) => !draining);
  const tooFew = [
    'Start one with "rekindle node <module>", or check --grid.',
    'Start another for jobs to fail over to.',
  ];
  return [
    ...(broker ? brokerChecks(broker) : []),
    checked(
      'failure detection',
      fast ? 'Probes find a killed node at once.' : 'Only silence finds a killed node, which takes seconds.',
      !fast && 'A wildcard subscriber, such as "nats sub >", hides it from probes: end that subscription.',
    ),
    checked('nodes', `${counted(nodes.length, 'node')} on grid "${grid}".`, tooFew[nodes.length]),
    checked('protocol', protocolMismatch ? 'Mixed.' : 'No other version was heard.', protocolMismatch),
    ...releaseChecks(nodes),
    ...taskChecks(nodes),
    ...slotChecks(nodes),
  ];
}

export async function doctor(flags: AdminFlags): Promise<void> {
  const ofGrid = await afterRollCall(flags, gridChecks).catch((error): Check[] => {
    if (!(error instanceof GridError && ['CONNECTION_FAILED', 'ACCESS_DENIED'].includes(error.code))) throw error;
    return [{ check: 'connection', status: 'fail', detail: error.message }];
  });
  const checks = [
    checked('rekindle', `Version ${VERSION}.`),
    versionCheck('Node.js', process.versions.node, OLDEST_NODE),
    ...ofGrid,
  ];
  const ok = checks.every(({ status }) => status !== 'fail');
  const text = table(checks, { STATUS: (row) => row.status, CHECK: (row) => row.check, DETAIL: (row) => row.detail });
  await answer(flags, { ok, checks }, text);
  if (!ok) process.exitCode = EXIT.failed;
}
