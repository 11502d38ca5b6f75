import type { NodeReport } from '@rekindle/core';
import type { MessageOf, Notice } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { atMost, deferred } from '../support/waiting.js';

/** How long origins get to answer, beyond our own round trip. It allows for one whose own is 300 ms. */
const ORIGIN_PATIENCE = 400;
/** A node's own process runs no task code, so it is late only on a busy machine. */
const NODE_PATIENCE = 1000;
/** Every node hears the same origins and history, so only the oldest few are asked. */
const WITNESSES = 2;

const ANSWERS = {
  'query-tasks': 'task-reports',
  'query-metrics': 'metrics',
  'query-origins': 'origins',
  'query-jobs': 'job-reports',
  'query-history': 'history-entries',
} as const;

type QuestionType = keyof typeof ANSWERS;
type Question<TType extends QuestionType> = { readonly type: TType } & Omit<MessageOf<Notice, TType>, 'request'>;
type Answer<TType extends QuestionType> = MessageOf<Notice, (typeof ANSWERS)[TType]>;

export interface Reply<TType extends QuestionType> {
  readonly answer: Answer<TType>;
  readonly askedAt: number;
  readonly receivedAt: number;
}

/** By the id of the peer that gave it. */
export type Replies<TType extends QuestionType> = ReadonlyMap<string, Reply<TType>>;

/** Asks other processes, and waits no longer than it takes for all of them to answer. */
export class Questions {
  readonly #peer: Peer;
  readonly #nodes: () => NodeReport[];
  readonly #listeners = new Map<number, (answer: Notice, from: string) => void>();
  #lastRequest = 0;

  constructor(peer: Peer, nodes: () => NodeReport[]) {
    this.#peer = peer;
    this.#nodes = nodes;
    for (const type of Object.values(ANSWERS)) {
      peer.on(type, (answer, from) => this.#listeners.get(answer.request)?.(answer, from));
    }
  }

  /** The ids of the nodes that have been up longest. */
  witnesses(): string[] {
    const oldest = this.#nodes().sort((a, b) => a.startedAt - b.startedAt);
    return oldest.slice(0, WITNESSES).map(({ id }) => id);
  }

  askNodes<TType extends QuestionType>(question: Question<TType>, ids: readonly string[]): Promise<Replies<TType>> {
    const subjects = ids.map((id) => this.#peer.world.subjects.inbox(id));
    return this.#ask(question, subjects, NODE_PATIENCE, Promise.resolve(ids));
  }

  /** `isComplete` says that every origin is known to have answered. Only a node can say which origins there are. */
  async askOrigins<TType extends QuestionType>(
    question: Question<TType>,
  ): Promise<{ replies: Replies<TType>; isComplete: boolean }> {
    let known: readonly string[] | undefined;
    const [witness] = this.witnesses();
    const expected = this.askNodes({ type: 'query-origins' }, witness ? [witness] : []).then((replies) => {
      const origins = replies.get(witness ?? '')?.answer.origins;
      known = origins && [...origins, this.#peer.id];
      return known;
    });
    const replies = await this.#ask(question, [this.#peer.world.subjects.origins], ORIGIN_PATIENCE, expected);
    return { replies, isComplete: known?.every((id) => replies.has(id)) ?? false };
  }

  async #ask<TType extends QuestionType>(
    question: Question<TType>,
    subjects: readonly string[],
    patience: number,
    expected: Promise<readonly string[] | undefined>,
  ): Promise<Replies<TType>> {
    const { clock, transport } = this.#peer.world;
    const request = ++this.#lastRequest;
    const askedAt = clock.now();
    const replies = new Map<string, Reply<TType>>();
    const answered = deferred();
    let awaited: Set<string> | undefined;
    this.#listeners.set(request, (answer, from) => {
      if (answer.type !== ANSWERS[question.type]) return;
      replies.set(from, { answer: answer as Answer<TType>, askedAt, receivedAt: clock.now() });
      if (awaited?.delete(from) && awaited.size === 0) answered.resolve();
    });
    void expected.then((ids) => {
      awaited = ids && new Set(ids.filter((id) => !replies.has(id)));
      if (awaited?.size === 0) answered.resolve();
    });
    for (const subject of subjects) this.#peer.notify(subject, { ...question, request } as Notice);
    await atMost(clock, patience + (transport.roundTripMs ?? 0), answered.promise);
    this.#listeners.delete(request);
    return replies;
  }
}
