import { setTimeout as delay } from 'node:timers/promises';
import type { GridAdmin } from 'rekindle';
import type { GridFlags } from '../flags.js';
import { print, printJson } from '../output.js';
import { departuresTable, nodesTable } from '../reports.js';
import { afterRollCall } from '../roll-call.js';
import { say } from '../status-line.js';
import { inert } from '../text.js';

export interface AdminFlags extends GridFlags {
  readonly json?: true;
}

const DEPARTURE_POLL = 100;

export function answer({ json }: AdminFlags, facts: unknown, text: string): Promise<void> {
  return json ? printJson(facts) : print(text);
}

/** Without the stored history, an empty list would read as "nothing happened". */
export async function warnOfMissingHistory(admin: GridAdmin): Promise<void> {
  const { historyProblem } = await admin.diagnose({ quick: true });
  if (historyProblem)
    say(`This is only what live processes remember. The stored history cannot be read: ${historyProblem}`);
}

export function nodes(flags: AdminFlags & { readonly left?: true }): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    if (flags.left) {
      const departures = await admin.departures();
      await answer(
        flags,
        departures,
        departures.length > 0 ? departuresTable(departures, Date.now()) : 'No node is known to have left.',
      );
      return warnOfMissingHistory(admin);
    }
    const reports = admin.nodes().sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    const none = 'No node is on this grid. Start one with "rekindle node <module>", or see who left with --left.';
    return answer(flags, reports, reports.length > 0 ? nodesTable(reports, Date.now()) : none);
  });
}

export function cancel(id: string, flags: AdminFlags): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const state = await admin.cancel(id);
    const text = state === 'cancelled' ? `Task ${id} is cancelled.` : `Task ${id} had already ended: ${state}.`;
    return answer(flags, { id, state }, inert(text));
  });
}

export function drain(node: string, flags: AdminFlags & { readonly wait?: true }): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const { id, name } = await admin.drain(node);
    const isPresent = (): boolean => admin.nodes().some((other) => other.id === id);
    while (flags.wait && isPresent()) await delay(DEPARTURE_POLL);
    const state = isPresent() ? 'draining' : 'stopped';
    return answer(flags, { id, name, state }, inert(`Node ${name} (${id}) is ${state}.`));
  });
}
