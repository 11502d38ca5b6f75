import { tagOf } from '@rekindle/runtime';
import type { Cluster } from './cluster.js';
import type { Ledger } from './ledger.js';
import type { MethodTrouble } from './scenario.js';

/** Call it from a task's method. If that runs in a coordinator, it crashes or blocks it as the task's plan says. */
export function causeMethodTrouble(
  { workers, story }: Cluster,
  ledgers: ReadonlyMap<string, Ledger>,
  method: MethodTrouble['method'],
): void {
  const worker = [...workers].find(({ taskOnThread }) => taskOnThread !== undefined);
  const ledger = worker && [...ledgers.values()].find(({ plan }) => tagOf(plan.id) === worker.taskOnThread);
  const trouble = ledger?.plan.methodTrouble;
  if (!worker || !ledger || trouble?.method !== method || ledger.isMended || !worker.isResponsive) return;
  if (ledger.methodTroubles++ >= trouble.times) return;
  const { blocksFor, isTraced } = trouble;
  const tag = isTraced ? tagOf(ledger.plan.id) : 0;
  story.note(worker.machine.name, `${method}() of ${ledger.plan.id} ${blocksFor ? 'blocks' : 'ends'} its coordinator`);
  story.count(blocksFor ? 'blocking method' : 'crashing method');
  if (blocksFor) worker.block(tag, blocksFor);
  else worker.crash(tag);
}
