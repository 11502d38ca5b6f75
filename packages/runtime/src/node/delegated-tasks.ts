import { messageOf } from '@rekindle/core';
import type { MessageOf, Notice } from '@rekindle/protocol';
import { decideDelegation, NONE_TAKEN, rescueDelegated } from '../durable/delegation.js';
import type { TaskStorage } from '../durable/stored-task.js';
import { parseLane } from '../durable/task-queue.js';
import type { Peer } from '../peer/peer.js';
import { RecentMap } from '../support/recent-map.js';
import { ignore } from '../support/waiting.js';
import type { Adoption } from './adoption.js';
import type { CoordinatorLink } from './coordinator-link.js';

const DELEGATIONS_REMEMBERED = 1024;

export interface DelegatedParts {
  readonly peer: Pick<Peer, 'on' | 'tell' | 'world' | 'closed'>;
  readonly storage: TaskStorage;
  readonly adoption: Pick<Adoption, 'admit' | 'left' | 'offered'>;
  readonly coordinator: Pick<CoordinatorLink, 'isReady' | 'prepare' | 'runDrafts' | 'adopt' | 'whenDisowned'>;
}

/** Gives the coordinator as many of the tasks that submitters delegate as the node has room for, and declines the rest. */
export function takeDelegatedTasks(parts: DelegatedParts): void {
  // What has been declined must not be taken if the notice comes twice.
  const heard = new RecentMap<string, true>(DELEGATIONS_REMEMBERED);
  parts.peer.on('drafts', (notice, submitter) => {
    if (heard.has(notice.id)) return;
    heard.set(notice.id, true);
    void take(parts, notice, submitter, parseLane(notice.lane, notice.count).kind);
  });
}

async function take(
  parts: DelegatedParts,
  { id, count, drafts }: MessageOf<Notice, 'drafts'>,
  submitter: string,
  kind: string,
): Promise<void> {
  const { peer, adoption, coordinator } = parts;
  const taken = coordinator.isReady ? adoption.admit(kind, count) : 0;
  if (!coordinator.isReady) coordinator.prepare();
  if (taken < count) peer.tell(submitter, { type: 'drafts-declined', id, taken });
  if (taken === 0) return;
  const filed = await coordinator.runDrafts({ id, submitter, drafts, count: taken }).catch(() => undefined);
  adoption.left(kind, taken - (filed?.length ?? 0));
  for (const task of filed ?? []) void coordinator.whenDisowned(task).then(() => adoption.left(kind, 1));
  if (!filed) await rescue(parts, id, submitter);
}

/** Nobody else takes drafts from the lane of a host that lives. */
async function rescue(
  { peer, storage, adoption, coordinator }: DelegatedParts,
  id: string,
  submitter: string,
): Promise<void> {
  try {
    const decision = await decideDelegation(storage, id, NONE_TAKEN);
    peer.tell(submitter, { type: 'drafts-declined', id, taken: decision.count });
    // They wait for no room, since their own jobs may be what fills it.
    for (const task of await rescueDelegated(storage, decision)) {
      coordinator.adopt({ id: task, deadHost: decision.taker?.host }).catch(ignore);
    }
    adoption.offered();
  } catch (error) {
    if (!peer.closed)
      peer.world.log.warn({ reason: messageOf(error) }, 'could not queue the tasks of a lost coordinator');
  }
}
