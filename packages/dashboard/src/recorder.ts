import { kindOf, openTasksIn, RateMeter } from '@rekindle/display';
import type { JobMove, NodeDeparture, NodeReport, TaskMetrics, TaskReport } from 'rekindle';
import { Lanes } from './lanes.js';
import { keyOf, OpenTasks, rowOf } from './open-tasks.js';
import { HISTORY_MS, type Move, type Past, type Picture } from './view.js';

const MOVES_KEPT = 1000;
const SHORT_LIST = 50;
const DEPARTURES_KEPT = 100;
/** Of tasks that need attention, and again of all others. Each origin that lives remembers some of its own. */
const ENDED_TASKS_KEPT = 500;

export interface Poll {
  readonly nodes: readonly NodeReport[];
  readonly departures: readonly NodeDeparture[];
  readonly tasks: readonly TaskReport[];
  readonly metrics?: readonly TaskMetrics[];
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** Turns successive reports into a picture whose size does not depend on the number of jobs. */
export class Recorder {
  past: Past = { tasks: [], departures: [] };
  readonly #lanes = new Lanes();
  readonly #open = new OpenTasks();
  readonly #meter = new RateMeter();
  #moves = new Map<string, JobMove & Pick<Move, 'taskId' | 'run'>>();
  #nodes: readonly NodeReport[] = [];
  #totals = { waiting: 0, running: 0 };
  #finished = 0;
  #recordedAt = 0;

  record(now: number, { nodes, departures, tasks, metrics = [] }: Poll): void {
    this.#recordedAt = now;
    this.#open.record(now, tasks);
    this.#totals = openTasksIn(metrics);
    this.#recordMoves(now, tasks);
    this.#lanes.record(now, nodes, departures, [...this.#moves.values()]);
    const before = new Map(this.#nodes.map(({ id, finished }) => [id, finished]));
    this.#finished += sum(nodes.map(({ id, finished }) => finished - (before.get(id) ?? finished)));
    this.#meter.add(now, this.#finished);
    this.#nodes = nodes;

    const ended = tasks.filter(({ endedAt }) => endedAt !== undefined);
    const kept = { failing: 0, others: 0 };
    const isKept = ({ condition }: TaskReport): boolean =>
      ++kept[condition === 'done' || condition === 'cancelled' ? 'others' : 'failing'] <= ENDED_TASKS_KEPT;
    ended.sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0));
    this.past = { tasks: ended.filter(isKept).map(rowOf), departures: departures.slice(0, DEPARTURES_KEPT) };
  }

  picture(): Picture {
    const now = this.#recordedAt;
    const nodes = this.#nodes;
    const busy = sum(nodes.map(({ running }) => running));
    const tasks = this.#open.rows(now);
    // Tasks come and go between two questions, so a short list is taken to be whole.
    const count = (open: 'waiting' | 'running'): number => {
      const listed = tasks.filter(({ condition }) => condition === open).length;
      return this.#totals[open] > Math.max(listed, SHORT_LIST) ? this.#totals[open] : listed;
    };
    return {
      now,
      lanes: this.#lanes.all(),
      tasks,
      moves: [...this.#moves.values()].flatMap((move): Move[] => {
        const { taskId, run, index, at, from, to } = move;
        return to ? [{ taskId, run, index, kind: kindOf(move), at, from: from.id, to: to.id }] : [];
      }),
      rate: this.#meter.perSecond,
      nodes: { live: nodes.length, omitted: this.#lanes.omitted, slots: sum(nodes.map(({ slots }) => slots)), busy },
      open: { waiting: count('waiting'), running: count('running') },
    };
  }

  #recordMoves(now: number, tasks: readonly TaskReport[]): void {
    for (const task of tasks) {
      for (const move of task.moves) {
        // Not by its time, which varies a little from poll to poll where it has been corrected for its origin's clock.
        const key = [keyOf(task), move.index, move.attempt, move.from.id, move.to?.id].join();
        if (!this.#moves.has(key)) this.#moves.set(key, { ...move, taskId: task.id, run: task.run });
      }
    }
    const recent = [...this.#moves].filter(([, { at }]) => now - at < HISTORY_MS).sort(([, a], [, b]) => a.at - b.at);
    this.#moves = new Map(recent.slice(-MOVES_KEPT));
  }
}
