import type { JobToPlace } from '@rekindle/core';
import { Fifo } from '@rekindle/protocol';
import type { RemoteNode } from '../membership/remote-node.js';

/** Jobs that have a node, and wait on the origin for room on it. Each node's jobs keep their order. */
export class HeldJobs {
  size = 0;
  readonly #byNode = new Map<RemoteNode, Fifo<JobToPlace>>();

  add(job: JobToPlace, remote: RemoteNode): void {
    const held = this.#byNode.get(remote) ?? new Fifo();
    this.#byNode.set(remote, held);
    held.push(job);
    this.size++;
  }

  remotes(): RemoteNode[] {
    return [...this.#byNode.keys()];
  }

  first(remote: RemoteNode): JobToPlace | undefined {
    return this.#byNode.get(remote)?.at(0);
  }

  takeFirst(remote: RemoteNode): JobToPlace | undefined {
    const held = this.#byNode.get(remote);
    if (!held) return undefined;
    if (held.size === 1) this.#byNode.delete(remote);
    this.size--;
    return held.shift();
  }

  takeAll(remote: RemoteNode): JobToPlace[] {
    return Array.from({ length: this.#byNode.get(remote)?.size ?? 0 }, () => this.takeFirst(remote) as JobToPlace);
  }
}
