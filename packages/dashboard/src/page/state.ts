import type { TaskReport } from 'rekindle';
import type { Frame, Statechart, TaskRow } from '../view.js';

export interface PageState {
  readonly link: 'connecting' | 'live' | 'lost' | 'paused';
  readonly frame?: Frame;
  readonly chart?: Statechart;
  /** How much time the timeline shows, in ms. */
  readonly reach: number;
  readonly plotWidth: number;
  readonly taskId?: string;
  readonly jobIndex?: number | undefined;
  /** The shown task with all its moves. */
  readonly story?: TaskReport;
}

export type Update = (change: Partial<PageState>) => void;

/** The chosen task, or else the first. */
export function shownTask({ frame, taskId }: PageState): TaskRow | undefined {
  return frame?.tasks.find(({ id }) => id === taskId) ?? frame?.tasks[0];
}
