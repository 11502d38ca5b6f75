import { counted } from '@rekindle/display';
import type { NodeReport } from 'rekindle';
import { type Check, checked } from './checks.js';

const FIX = 'To run a hundred in each slot, give it @GridTaskOptions({ resources: { slots: 0.01 } }).';

function finding(nodes: readonly NodeReport[], taskName: string): string | undefined {
  const { length } = nodes.filter(({ onlyWaiting }) => onlyWaiting.includes(taskName));
  return length > 0
    ? `Jobs of task "${taskName}" fill the slots of ${counted(length, 'node')}, and only wait.`
    : undefined;
}

/** Set while the task's jobs fill slots that they hardly use. */
export function slotHint(nodes: readonly NodeReport[], taskName: string): string | undefined {
  const found = finding(nodes, taskName);
  return found && `${found} ${FIX}`;
}

export function slotChecks(nodes: readonly NodeReport[]): Check[] {
  const taskNames = new Set(nodes.flatMap(({ onlyWaiting }) => onlyWaiting));
  return Array.from(taskNames, (taskName) => checked('slots', finding(nodes, taskName) as string, FIX));
}
