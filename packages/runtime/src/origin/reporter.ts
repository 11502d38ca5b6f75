import { messageOf, type Run, type TaskReport } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import { abridged, TaskHistory } from './task-history.js';

const RUNNING_TASKS_LISTED = 200;
/** Bounds the history that one heartbeat hands to nodes: a task counts as 10 moves. */
const MOVES_PER_HANDOVER = 1500;
const MOVES_PER_TASK = 10;

/** What a report is made from. */
interface ReportedRun {
  readonly core: Run;
  readonly startedAt: number;
  readonly journal: object | undefined;
}

interface ReportedRuns {
  all(): ReportedRun[];
  find(id: string): ReportedRun | undefined;
}

function reportOf({ core, startedAt, journal }: ReportedRun): TaskReport {
  const { id, name, policy } = core.settings;
  const { state, error, hasEnded } = core.task;
  const { progress } = core;
  const failures = core.reducer.failures.length;
  const jobStates: Record<string, number> = {
    done: progress.completed,
    skipped: progress.dropped - failures,
    failed: failures + (error?.jobId ? 1 : 0),
  };
  for (const job of core.jobs()) jobStates[job.state] = (jobStates[job.state] ?? 0) + 1;
  return {
    id,
    name,
    durable: journal !== undefined,
    state,
    policy: policy.name,
    startedAt,
    endedAt: hasEnded ? core.grid.now() : undefined,
    progress,
    jobStates,
    moves: core.moves.latest(),
    error: error && { code: error.code, message: messageOf(error) },
  };
}

/** Answers questions about an origin's tasks, and leaves their history with the nodes, which outlive it. */
export class Reporter {
  readonly #peer: Peer;
  readonly #history = new TaskHistory();
  #handedOver = new Set<TaskReport>();
  #hasNews = false;

  constructor(peer: Peer, runs: ReportedRuns) {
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

  ended(run: ReportedRun): void {
    this.#history.add(reportOf(run));
    this.#hasNews = true;
    const { log } = this.#peer.world;
    const { settings, task } = run.core;
    const facts = { taskId: settings.id, taskName: settings.name };
    if (task.error) log.warn({ ...facts, code: task.error.code, jobId: task.error.jobId }, 'task failed');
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
