import type { Random } from '@rekindle/core';

/** Makes any text one literal subject token. Different texts stay different. */
export function toToken(text: string): string {
  return text.replace(/[^\w-]/g, (unit) => `=${unit.charCodeAt(0).toString(16).padStart(4, '0')}`) || '=';
}

export function fromToken(token: string): string {
  return token.replace(/=([0-9a-f]{4})?/g, (_, hex?: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : '',
  );
}

export const PEER_ID_LENGTH = 12;
export const PEER_ID = new RegExp(`^[0-9a-z]{${PEER_ID_LENGTH}}$`);

export function newPeerId(random: Random): string {
  return Array.from({ length: PEER_ID_LENGTH }, () => Math.floor(random() * 36).toString(36)).join('');
}

/** Where a grid's messages go. All of it is under `namespace`. */
export class Subjects {
  readonly grid: string;
  readonly namespace: string;
  readonly streamPrefix: string;
  /** Every node listens here. */
  readonly nodes: string;
  /** Every origin listens here. */
  readonly origins: string;
  /** Nodes that steal jobs listen here. */
  readonly thieves: string;
  /** Nodes that can adopt durable tasks listen here. */
  readonly adopters: string;

  constructor(grid: string) {
    this.grid = grid;
    this.namespace = `rekindle.${toToken(grid)}`;
    this.streamPrefix = `REKINDLE_${toToken(grid)}`;
    this.nodes = `${this.namespace}.nodes`;
    this.origins = `${this.namespace}.origins`;
    this.thieves = `${this.namespace}.thieves`;
    this.adopters = `${this.namespace}.adopters`;
  }

  inbox(peerId: string): string {
    return `${this.namespace}.peer.${peerId}`;
  }

  /** Only the peer itself may listen here: any other subscriber hides its death from probes. */
  probe(peerId: string): string {
    return `${this.namespace}.probe.${peerId}`;
  }

  /** Those who hold a handle to the durable task listen here. */
  task(taskId: string): string {
    return `${this.namespace}.task.${toToken(taskId)}`;
  }
}
