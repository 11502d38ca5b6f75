import type { Attempt, JobEvent } from '@rekindle/core';
import { sizeOf, unseal, unsealThrown } from '@rekindle/protocol';
import type { Offer, RemoteNode } from '../membership/remote-node.js';
import type { Roster } from '../membership/roster.js';
import { nodeLeft } from '../origin/attempt-listener.js';
import type { OfferedAttempt } from '../origin/dispatcher.js';
import type { JournalledRun } from '../origin/run-plan.js';
import type { AttemptEnding, ClaimRecord, HandoverRecord, OpenStart } from './records.js';

export interface Takeover {
  readonly run: Pick<JournalledRun, 'core' | 'dispatcher'>;
  readonly roster: Pick<Roster, 'find' | 'get'>;
  readonly submission: string;
  readonly claim: ClaimRecord;
  /** The ids of the nodes that may hold attempts. */
  readonly holders: readonly string[];
  readonly starts: readonly OpenStart[];
  readHandovers(): Promise<HandoverRecord[]>;
  /** Makes sure that the run has this job, unless it has finished. */
  createJob(index: number): void;
  /** The attempt is now known never to have started. */
  returned(start: OpenStart): void;
}

interface Answer {
  readonly remote: RemoteNode;
  readonly offer: Offer;
}

function eventOf(attempt: Attempt, ending: AttemptEnding): JobEvent | undefined {
  if (ending.type === 'done') {
    return { type: 'VALUE', attempt, value: unseal(ending.value), encoded: ending.value, bytes: sizeOf(ending.value) };
  }
  if (ending.type === 'returned' || ending.thief) return undefined;
  const { cause, error, bystander, isolation } = ending;
  return { type: 'FAILURE', attempt, cause, error: unsealThrown(error), bystander, isolation };
}

/**
 * Gives a new owner's run the attempts that earlier owners left: those that live nodes still run or keep, and the
 * outcomes that nodes stored as they left. Only the jobs that remain after that are started again.
 */
export async function takeOver(takeover: Takeover): Promise<void> {
  const { run, roster, holders, starts } = takeover;
  const asked = await Promise.all(holders.map((nodeId) => ask(takeover, nodeId)));
  // After the answers, since a node stores what it has before it says goodbye.
  const handovers = await takeover.readHandovers();
  const answers = asked
    .filter((answer) => answer !== undefined)
    .filter(({ remote }) => roster.get(remote.node.id) === remote);
  const accountedFor = new Set<number>();
  for (const handover of handovers) applyHandover(takeover, handover, accountedFor);
  if (run.core.isOver) return;
  resumeBest(takeover, answers);

  for (const start of starts) {
    const { index, number, node } = start;
    takeover.createJob(index);
    const job = run.core.job(index);
    if (!job || job.underWay.current || job.attempts.some(({ attempt }) => attempt >= number)) continue;
    if (accountedFor.has(index) || answers.some(({ remote }) => remote.node.id === node.id)) takeover.returned(start);
    else job.send({ type: 'FAILURE', attempt: { number, node }, cause: 'node-left', error: nodeLeft(node) });
  }
}

async function ask({ run, roster, submission, claim, starts }: Takeover, nodeId: string): Promise<Answer | undefined> {
  // A job that must not run twice fails if its node is given up, so suspicion is not enough.
  const needsProof = starts.some(({ node }) => node.id === nodeId);
  const remote = await roster.find(nodeId, needsProof);
  const request = {
    type: 'take-over',
    task: run.core.settings.id,
    submission,
    term: claim.term,
    since: claim.since ?? 1,
  } as const;
  const offer = await remote?.takeOver(request, needsProof, () => run.dispatcher.resume(remote, []));
  return remote && offer && { remote, offer };
}

function applyHandover(
  takeover: Takeover,
  { submission, node, attempts }: HandoverRecord,
  accountedFor: Set<number>,
): void {
  const { run, claim, starts } = takeover;
  if (submission !== takeover.submission) return;
  for (const { index, number, term, ending } of attempts) {
    takeover.createJob(index);
    const job = run.core.job(index);
    const isFromBeforeRetry = term < (claim.since ?? 1);
    // The journal has an attempt's outcome if the job's numbering has moved past it.
    if (!job || number < job.underWay.nextNumber || (isFromBeforeRetry && ending.type !== 'done')) continue;
    const event = eventOf({ number, node }, ending);
    if (event) job.send(event);
    else if (starts.some((start) => start.index === index && start.node.id === node.id)) accountedFor.add(index);
  }
}

/** Of several attempts at one job it takes the most promising, and of those the latest. Nodes drop the others. */
function resumeBest({ run, createJob }: Takeover, answers: readonly Answer[]): void {
  const best = new Map<number, OfferedAttempt & { readonly remote: RemoteNode; readonly rank: number }>();
  for (const { remote, offer } of answers) {
    for (const [position, index] of offer.indexes.entries()) {
      createJob(index);
      const number = offer.numbers[position] as number;
      const rank = (offer.ranks[position] as number) * 2 ** 32 + number;
      const isWanted = number >= (run.core.job(index)?.underWay.nextNumber ?? Number.POSITIVE_INFINITY);
      if (isWanted && rank > (best.get(index)?.rank ?? 0)) best.set(index, { remote, position, index, number, rank });
    }
  }
  for (const { remote, offer } of answers) {
    if (offer.indexes.length === 0) continue;
    run.dispatcher.resume(
      remote,
      [...best.values()].filter((attempt) => attempt.remote === remote),
    );
  }
}
