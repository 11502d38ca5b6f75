import type { AnyActorRef } from 'xstate';

export interface TreeNode {
  readonly actor: AnyActorRef;
  /** The ids that lead to it from the root. */
  readonly path: readonly string[];
}

/** An actor and all its descendants, parents first. */
export function treeOf(actor: AnyActorRef, path: readonly string[] = []): TreeNode[] {
  const children: Record<string, AnyActorRef | undefined> = actor.getSnapshot().children ?? {};
  const descendants = Object.entries(children).flatMap(([id, child]) => (child ? treeOf(child, [...path, id]) : []));
  return [{ actor, path }, ...descendants];
}

/** XState leaves the children of a failed machine running, and has no public way to stop a child. */
export function stopChildren(root: AnyActorRef): void {
  for (const { actor } of treeOf(root).slice(1)) (actor as unknown as { _stop(): void })._stop();
}
