import type { GridNode, JobToPlace } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Ticket } from '../membership/tickets.js';
import type { Balancer } from './balancer.js';

/**
 * A job can be left waiting behind a long one: another task's, one that `map` placed, or one that was expected to be
 * tiny. While some node is idle, this asks the busy ones for the jobs whose runs want them back.
 */
export function recallStuckJobs(live: readonly RemoteNode[]): void {
  const idle = live.filter((remote) => remote.freeSlots > 0).map(({ node }) => node);
  if (idle.length === 0) return;
  for (const remote of live) {
    // Beside an idle slot, only a job that needs more than that can be left waiting.
    if (remote.report.waiting === 0 || (remote.hasIdleSlot && remote.tickets.lanedSlots === 0)) continue;
    const mayWait = ({ booking: { isQueued, laned } }: Ticket): boolean =>
      !isQueued && (laned !== undefined || !remote.hasIdleSlot);
    const wanted = remote.tickets.all().filter((ticket) => mayWait(ticket) && ticket.holder.wantsBack(ticket, idle));
    if (wanted.length > 0) remote.send({ type: 'recall', tickets: wanted.map(({ id }) => id) });
  }
}

/** Decides which of a run's waiting jobs should give up their place for an idle node. */
export class Rebalancer {
  readonly #balancer: Pick<Balancer, 'choose'>;
  /** The balancer's new choice for each job that has been asked back. */
  readonly #redirects = new WeakMap<JobToPlace, RemoteNode>();
  /** For each job, the pairs of a busy and an idle node that its policy has had the choice between. */
  readonly #choicesOffered = new WeakMap<JobToPlace, Set<string>>();

  constructor(balancer: Pick<Balancer, 'choose'>) {
    this.#balancer = balancer;
  }

  /** Whether the job should leave `busy`. A balancer that would choose `busy` again, as for a key, leaves it there. */
  wantsBack(job: JobToPlace, busy: GridNode, idle: readonly GridNode[]): boolean {
    if (idle.length === 0) return false;
    if (job.chooser === 'policy') {
      return idle.some(({ id }) => !this.#choicesOffered.get(job)?.has(`${busy.id} ${id}`));
    }
    const chosen = this.#balancer.choose(job, idle);
    const isBetter = idle.includes(chosen.node);
    if (isBetter) this.#redirects.set(job, chosen);
    else this.#redirects.delete(job);
    return isBetter;
  }

  /** The job goes back to its policy. If that still prefers `busy`, these idle nodes are no reason to ask again. */
  policyReconsiders(job: JobToPlace, busy: GridNode, idle: readonly GridNode[]): void {
    const offered = this.#choicesOffered.get(job) ?? new Set();
    for (const { id } of idle) offered.add(`${busy.id} ${id}`);
    this.#choicesOffered.set(job, offered);
  }

  takeRedirect(job: JobToPlace): RemoteNode | undefined {
    const chosen = this.#redirects.get(job);
    this.#redirects.delete(job);
    return chosen;
  }
}
