import { counted, jobsDone, shellWord, stateText } from '@rekindle/display';
import { allowUnknownTypes, type Grid, messageOf, type TaskHandle, type TaskStatus } from 'rekindle';
import type { GridFlags } from '../flags.js';
import { follow } from '../follow.js';
import { withGrid } from '../grid-options.js';
import { print, printJson, toJson } from '../output.js';
import { afterRollCall, rollCall } from '../roll-call.js';
import { say } from '../status-line.js';
import { inert } from '../text.js';
import type { AdminFlags } from './admin.js';

/* These print what is stored, and have no module that could register its types. */

const LONGEST_OUTPUT = 500;

async function followStored(grid: Grid, task: TaskHandle): Promise<void> {
  if (await follow(grid, task)) say(`Task ${task.id} goes on. To end it, use "rekindle cancel".`);
}

export function attach(id: string, flags: GridFlags): Promise<void> {
  allowUnknownTypes();
  return withGrid(flags, async (grid) => followStored(grid, await grid.attach(id)));
}

export function retry(id: string, flags: GridFlags & { readonly detach?: true }): Promise<void> {
  allowUnknownTypes();
  // The newest node decides which version runs it.
  return afterRollCall(flags, async (grid) => {
    const task = await grid.retry(id);
    if (!flags.detach) return followStored(grid, task);
    task.release();
    return print(inert(task.id));
  });
}

function statusLines({ id, name, state, progress, waitsFor, error, failures, subtasks, output }: TaskStatus): string[] {
  const [first] = failures;
  const json = state === 'done' ? toJson(output) : undefined;
  const lines = [
    `Task ${id} (${name}): ${stateText(state, failures.length)}, ${jobsDone(progress)} jobs done`,
    waitsFor && `Waits for: ${waitsFor}`,
    error && `${error.code}: ${messageOf(error)}`,
    first && `${counted(failures.length, 'failed job')}. The first: ${messageOf(first.error)}`,
    ...subtasks.map(
      (each) => `Subtask ${each.id} (${each.name}): ${stateText(each.state, 0)}, ${jobsDone(each.progress)} jobs done`,
    ),
    json &&
      (json.length > LONGEST_OUTPUT ? `"rekindle attach ${shellWord(id)}" prints its output.` : `Output: ${json}`),
  ];
  return lines.flatMap((line) => (line ? inert(line) : []));
}

export function status(id: string, flags: AdminFlags): Promise<void> {
  allowUnknownTypes();
  return withGrid(flags, async (grid) => {
    const first = await grid.status(id);
    // Only a wait can be due to a node that has yet to answer.
    const waits = first.waitsFor || first.subtasks.some(({ state }) => state === 'waitingForNodes');
    const found = waits ? await rollCall(grid).then(() => grid.status(id)) : first;
    return flags.json ? printJson(found) : print(statusLines(found).join('\n'));
  });
}
