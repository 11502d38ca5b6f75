import { messageOf, type TaskReport } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import type { RunTable } from './run-table.js';
import { abridged, TaskHistory } from './task-history.js';
import type { TaskRun } from './task-run.js';

const RUNNING_TASKS_LISTED = 200;
/** Bounds the history that one heartbeat hands to nodes: a task counts as 10 moves. */
const MOVES_PER_HANDOVER = 1500;
const MOVES_PER_TASK = 10;

function reportOf(run: TaskRun): TaskReport {
  const { id, name, state, startedAt, progress, error } = run;
  const jobStates: Record<string, number> = {
    done: progress.completed,
    skipped: progress.dropped - run.failures.length,
    failed: run.failures.length + (error?.jobId ? 1 : 0),
  };
  for (const job of run.jobs.values()) jobStates[job.state] = (jobStates[job.state] ?? 0) + 1;
  return {
    id,
    name,
    durable: run.journal !== undefined,
    state,
    policy: run.policy.name,
    startedAt,
    endedAt: run.hasEnded ? run.world.clock.now() : undefined,
    progress,
    jobStates,
    moves: run.moves.latest(),
    error: error && { code: error.code, message: messageOf(error) },
  };
}

/** Answers questions about an origin's tasks, and leaves their history with the nodes, which outlive it. */
export class Reporter {
  readonly #peer: Peer;
  readonly #history = new TaskHistory();
  #handedOver = new Set<TaskReport>();
  #hasNews = false;

  constructor(peer: Peer, runs: RunTable) {
    this.#peer = peer;
    peer.on('query-tasks', ({ request, id }, from) => {
      const running =
        id === undefined
          ? runs.all().slice(0, RUNNING_TASKS_LISTED).map(reportOf).map(abridged)
          : [runs.find(id) ?? []].flat().map(reportOf);
      const reports = [...running, ...this.#history.find(id)];
      if (reports.length > 0) peer.tell(from, { type: 'task-reports', request, reports });
    });
    peer.detector.onTick(() => this.handOver());
  }

  ended(run: TaskRun): void {
    this.#history.add(reportOf(run));
    this.#hasNews = true;
    const { log } = run.world;
    const facts = { taskId: run.id, taskName: run.name };
    if (run.error) log.warn({ ...facts, code: run.error.code, jobId: run.error.jobId }, 'task failed');
    else log.debug(facts, 'task finished');
  }

  handOver(): void {
    if (!this.#hasNews) return;
    const all = this.#history.all();
    let budget = MOVES_PER_HANDOVER;
    const reports = all.filter((report) => {
      if (this.#handedOver.has(report) || budget <= 0) return false;
      budget -= report.moves.length + MOVES_PER_TASK;
      return true;
    });
    this.#handedOver = new Set([...all.filter((report) => this.#handedOver.has(report)), ...reports]);
    this.#hasNews = this.#handedOver.size < all.length;
    this.#peer.notify(this.#peer.world.subjects.nodes, { type: 'history', reports });
  }
}
