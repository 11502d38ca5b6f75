import { setTimeout as delay } from 'node:timers/promises';
import type { GridFlags } from '../flags.js';
import { print, printJson } from '../output.js';
import { nodesTable, taskStory, tasksTable } from '../reports.js';
import { afterRollCall } from '../roll-call.js';
import { inert } from '../text.js';

export interface AdminFlags extends GridFlags {
  readonly json?: true;
}

const DEPARTURE_POLL = 100;

export function answer({ json }: AdminFlags, facts: unknown, text: string): Promise<void> {
  return json ? printJson(facts) : print(text);
}

export function nodes(flags: AdminFlags): Promise<void> {
  return afterRollCall(flags, ({ admin }) => {
    const reports = admin.nodes().sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    const none = 'No node is on this grid. Start one with "rekindle node <module>".';
    return answer(flags, reports, reports.length > 0 ? nodesTable(reports, Date.now()) : none);
  });
}

export function tasks(flags: AdminFlags): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const reports = await admin.tasks();
    const none = 'No task is running or has recently finished.';
    return answer(flags, reports, reports.length > 0 ? tasksTable(reports, Date.now()) : none);
  });
}

export function explain(id: string, flags: AdminFlags): Promise<void> {
  return afterRollCall(flags, async ({ admin }) => {
    const report = await admin.task(id);
    return answer(flags, report, taskStory(report, Date.now()));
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
