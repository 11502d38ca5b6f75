import { FAILING } from '@rekindle/display';
import type { Detail, Frame, Past, Statechart, TaskRow } from '../view.js';
import type { Address } from './address.js';

/** The filter for all conditions that need attention. */
export const ANY_FAILURE = 'failing';

export interface TaskChoice {
  readonly id: string;
  readonly run?: string | undefined;
}

/** What has been learnt of one choice. After a failed lookup, `detail` is what an earlier one gave. */
export interface Lookup {
  readonly choice: TaskChoice;
  readonly detail: Detail | undefined;
  readonly failure?: 'unknown' | 'unreachable';
}

export interface PageState {
  /** `refused` means that the dashboard no longer accepts this page's sign-in, and `full` that it has no room. */
  readonly link: 'connecting' | 'live' | 'lost' | 'refused' | 'full';
  readonly isPaused: boolean;
  readonly address: Address;
  readonly frame?: Frame;
  readonly past?: Past;
  readonly chart?: Statechart;
  readonly lookup?: Lookup;
  /** How much time the timeline shows, in ms. */
  readonly reach: number;
  readonly plotWidth: number;
  /** How many rows the list of tasks shows. */
  readonly rows: number;
}

export type Update = (change: Partial<PageState>) => void;

export interface Actions {
  readonly update: Update;
  filter(change: Pick<Address, 'state' | 'name' | 'search'>): void;
  /** Shows a task, or one of its jobs, and brings that into view. */
  choose(task: TaskChoice, job?: number): void;
  togglePause(): void;
}

/** Whether the picture is of this moment. */
export function isCurrent({ link, isPaused, frame }: PageState): boolean {
  return link === 'live' && !isPaused && frame?.fresh === true && !frame.problem;
}

export function allTasks({ frame, past }: PageState): TaskRow[] {
  return [...(frame?.tasks ?? []), ...(past?.tasks ?? [])];
}

export function isIn(state: string | undefined, { condition }: TaskRow): boolean {
  return state === undefined || state === condition || (state === ANY_FAILURE && FAILING.includes(condition));
}

export function listedTasks(page: PageState): TaskRow[] {
  const { state, name, search = '' } = page.address;
  const isMatch = (task: TaskRow): boolean => task.id.toLowerCase().includes(search.trim().toLowerCase());
  return allTasks(page).filter((task) => isIn(state, task) && (name ?? task.name) === task.name && isMatch(task));
}

/** The task in the address, whether or not it is listed. Until one is chosen, the first in the list. */
export function shownChoice(page: PageState): TaskChoice | undefined {
  const { task, run } = page.address;
  const choice = task === undefined ? listedTasks(page)[0] : { id: task, run };
  return choice && { id: choice.id, run: choice.run };
}

export function rowOf(page: PageState, { id, run }: TaskChoice): TaskRow | undefined {
  const runs = allTasks(page).filter((task) => task.id === id && (run ?? task.run) === task.run);
  return runs.sort((a, b) => b.startedAt - a.startedAt)[0];
}

export const isSame = (a: TaskChoice | undefined, b: TaskChoice | undefined): boolean =>
  a?.id === b?.id && a?.run === b?.run;
