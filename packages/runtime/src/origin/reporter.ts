import { conditionOf, passes, type TaskFilter, type TaskReport } from '@rekindle/core';
import { TASK_LOGS, type TaskLog } from '@rekindle/protocol';
import { packTasks } from '../history/entries.js';
import { HistoryWriter, PRESENCE_INTERVAL } from '../history/history-writer.js';
import { abridged, TaskHistory } from '../history/task-history.js';
import type { Peer } from '../peer/peer.js';
import { MetricCounters } from './metric-counters.js';
import { type ReportedRun, type Reporting, reportOf } from './task-report.js';

const RUNNING_TASKS_LISTED = 200;
/** How much history one heartbeat may send, so that it cannot fill a slow link. */
const BYTES_PER_BEAT = 8 * 1024;
/** Packing a report takes time however small it comes out, so a flood of tasks is recorded less often. */
const BYTES_PER_REPORT = 128;

interface ReportedRuns {
  all(): ReportedRun[];
  find(id: string): ReportedRun | undefined;
}

/** Answers questions about an origin's tasks, and leaves their history with the nodes and the store, which outlive it. */
export class Reporter {
  readonly counters = new MetricCounters();
  readonly #peer: Peer;
  readonly #runs: ReportedRuns;
  readonly #origin: Reporting;
  readonly #history = new TaskHistory();
  readonly #writer: HistoryWriter;
  readonly #unsent: { readonly log: TaskLog; readonly entry: Uint8Array }[] = [];
  #credit = 0;
  /** Which runs the presence names, and when it was written. */
  #present = { serials: '', at: 0 };

  constructor(peer: Peer, runs: ReportedRuns, name: string) {
    this.#peer = peer;
    this.#runs = runs;
    this.#origin = { id: peer.id, name };
    const { clock } = peer.world;
    peer.on('query-tasks', ({ request, id, ...filter }, from) => {
      const reports = id === undefined ? this.#list(filter) : this.#find(id);
      peer.tell(from, { type: 'task-reports', request, now: clock.now(), reports });
    });
    peer.on('query-metrics', ({ request }, from) => {
      peer.tell(from, { type: 'metrics', request, metrics: this.counters.metrics(runs.all(), clock.now()) });
    });
    peer.detector.onTick(() => {
      this.#credit = Math.min(BYTES_PER_BEAT, this.#credit + BYTES_PER_BEAT);
      this.#handOver();
    });
    this.#writer = new HistoryWriter(peer);
  }

  ended(run: ReportedRun): void {
    this.#history.add(reportOf(run, this.#origin, true));
    const { log } = this.#peer.world;
    const { settings, task } = run.core;
    const facts = { taskId: settings.id, taskName: settings.name };
    if (task.error) log.warn({ ...facts, code: task.error.code, jobId: task.error.jobId }, 'task failed');
    else log.debug(facts, 'task finished');
  }

  /** Hands over all that is left. Never rejects. */
  flush(): Promise<void> {
    this.#credit = Number.POSITIVE_INFINITY;
    this.#send();
    this.#handOver();
    return this.#writer.flush();
  }

  /** A process that keeps the grid's metrics would otherwise miss all since its last question. */
  sayGoodbye(): void {
    void this.flush();
    const metrics = this.counters.metrics([], 0);
    if (metrics.length > 0)
      this.#peer.notify(this.#peer.world.subjects.origins, { type: 'metrics', request: 0, metrics });
  }

  #list(filter: TaskFilter): TaskReport[] {
    const isWanted = ({ core: { settings, task } }: ReportedRun): boolean =>
      passes(filter, { name: settings.name, state: task.state, condition: conditionOf(task.state, 0) });
    const all = this.#runs.all();
    // Other durable tasks follow, or the store's word on them would be taken for the latest.
    const running = [...all.filter(isWanted), ...all.filter((run) => run.journal && !isWanted(run))];
    const reports = running.slice(0, RUNNING_TASKS_LISTED).map((run) => reportOf(run, this.#origin, false));
    return [...reports, ...this.#history.all().filter((report) => passes(filter, report))].map(abridged);
  }

  #find(id: string): TaskReport[] {
    const run = this.#runs.find(id);
    const earlier = this.#history.all().filter((report) => report.id === id);
    return run ? [reportOf(run, this.#origin, true), ...earlier] : earlier;
  }

  #handOver(): void {
    const now = this.#peer.world.clock.now();
    const isCaughtUp = this.#unsent.length === 0 && this.#credit > 0;
    let packed = 0;
    for (const log of isCaughtUp ? TASK_LOGS : []) {
      const news = this.#history.takeNews(log);
      packed += news.length;
      for (const entry of packTasks(now, news)) this.#unsent.push({ log, entry });
    }
    this.#send();
    this.#credit -= BYTES_PER_REPORT * packed;
    if (isCaughtUp) this.#renewPresence(now);
  }

  #send(): void {
    while (this.#credit > 0) {
      const next = this.#unsent.shift();
      if (!next) return;
      this.#credit -= next.entry.length;
      this.#peer.notify(this.#peer.world.subjects.nodes, { type: 'history', ...next });
      this.#writer.append(next.log, next.entry);
    }
  }

  /** A durable task is not lost with its origin. One that ends within a heartbeat is not worth the write. */
  #renewPresence(now: number): void {
    const startedBy = now - this.#peer.detector.tickMs / 2;
    const atRisk = this.#runs.all().filter(({ journal, startedAt }) => !journal && startedAt <= startedBy);
    const listed = atRisk.slice(0, RUNNING_TASKS_LISTED);
    const serials = listed.map(({ serial }) => serial).join();
    const isFresh = listed.length === 0 || now - this.#present.at < PRESENCE_INTERVAL;
    if (serials === this.#present.serials && isFresh) return;
    this.#present = { serials, at: now };
    const reports = listed.map((run) => abridged(reportOf(run, this.#origin, false)));
    const [entry] = packTasks(now, reports.length > 1 ? reports.map((report) => ({ ...report, moves: [] })) : reports);
    this.#credit -= entry?.length ?? 0;
    this.#writer.setPresence(entry);
  }
}
