import { encodeRecord } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import type { TaskKind } from '../origin/task-kind.js';
import { ignore } from '../support/waiting.js';
import type { DraftNews } from './delegation.js';
import { isSmallEnd } from './ending.js';
import type { Owners } from './owners.js';
import type { DraftRecord, EndRecord } from './records.js';
import { StoredTask } from './stored-task.js';
import { TurnGroups } from './turn-groups.js';

export interface Delegation {
  readonly id: string;
  /** Its peer id. */
  readonly submitter: string;
  readonly drafts: readonly DraftRecord[];
}

/** Runs delegated tasks as this origin's drafts. Once each has ended or been filed, gives the ids of those that were filed. */
export async function runDelegated(
  origin: Origin,
  owners: Pick<Owners, 'takeDelegation' | 'draft' | 'own'>,
  { id: delegationId, submitter, drafts }: Delegation,
  kind: TaskKind,
): Promise<string[]> {
  const { peer, events } = origin;
  const news = new TurnGroups<DraftNews>(peer, (to, group) =>
    peer.tell(to, { type: 'drafts-settled', news: encodeRecord(group) }),
  );
  const delegation = owners.takeDelegation(delegationId, (drafts[0] as DraftRecord).spec);
  const run = ({ id, spec }: DraftRecord): Promise<string[]> =>
    new Promise((settle, fail) => {
      const stored = new StoredTask(origin, id);
      const draft = owners.draft(stored, spec, delegation, () => {
        news.add(submitter, { id, end: undefined });
        settle([id]);
      });
      delegation.include(draft);
      const left = (end: EndRecord | undefined): void => {
        if (end) news.add(submitter, { id, end: isSmallEnd(end) ? end : undefined });
        settle([]);
      };
      const listener = { progressed: ignore, ended: ignore, failed: fail, left };
      owners.own({ stored, spec, kind, entry: draft, draft, events, listener }).catch(fail);
    });
  const [filed] = await Promise.all([Promise.all(drafts.map(run)), delegation.won]);
  return filed.flat();
}
