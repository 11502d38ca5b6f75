import { messageOf } from '@rekindle/core';
import { lengthOf, type MessageData, partsOf, type Transport, type TransportEvent } from '@rekindle/protocol';
import { createInbox, Events, type Msg, type Status, type Subscription } from 'nats';
import type { Connection } from './connection.js';
import type { Standby } from './standby.js';

const NO_RESPONDERS = 503;
const RESUBSCRIBE_MS = 500;

/** The transport port on core NATS. */
export class NatsTransport implements Transport {
  maxPayload = 0;
  readonly #connection: Connection;
  readonly #standby: Standby;
  /** A probe's reply subject is this and then the probed subject, since a 503 says nothing else about its cause. */
  readonly #probeReplyPrefix: string;
  readonly #listeners = new Set<(event: TransportEvent) => void>();
  #clusterUrls: readonly string[] = [];
  #connected = true;
  #closing?: Promise<void>;

  constructor(connection: Connection, standby: Standby, inboxPrefix: string) {
    this.#connection = connection;
    this.#standby = standby;
    this.#probeReplyPrefix = `${createInbox(inboxPrefix)}.`;
    this.#readServerInfo();
    this.#subscribe(`${this.#probeReplyPrefix}>`, (reply) => this.#onProbeReply(reply));
    connection.onEvent = (event) => {
      this.#connected = event.type === 'reconnected' && !this.#closing;
      this.#emit(event);
    };
    void this.#watchStatus();
  }

  get connected(): boolean {
    return this.#connected;
  }

  get roundTripMs(): number {
    return this.#connection.roundTripMs;
  }

  publish(subject: string, data: MessageData): void {
    this.#send(subject, data);
  }

  subscribe(subject: string, onMessage: (data: Uint8Array) => void): () => void {
    if (this.#closing) return () => {};
    const unsubscribe = this.#subscribe(subject, (message) => callApart(onMessage, message.data));
    const release = this.#standby.hold(subject);
    return () => {
      release();
      unsubscribe();
    };
  }

  probe(subject: string): void {
    this.#send(subject, [], this.#probeReplyPrefix + subject);
  }

  onEvent(listener: (event: TransportEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  flush(): Promise<void> {
    return this.#connection.flush();
  }

  /**
   * Calls `onOverdue` once the server has had a request that was just sent for `ms`, and all that it sent in that time
   * has arrived. So time on a slow link does not count, however large the request or its reply. Returns the function
   * that cancels it.
   */
  deadline(ms: number, onOverdue: () => void): () => void {
    let cancelled = false;
    let timer: NodeJS.Timeout;
    const flushAfter = (wait: number, next: () => void) => {
      timer = setTimeout(() => void this.flush().then(() => cancelled || next()), wait);
    };
    // Most replies come before the first flush, and then cost none.
    flushAfter(ms / 4, () => (this.#connected ? flushAfter(ms, onOverdue) : onOverdue()));
    return () => {
      cancelled = true;
      clearTimeout(timer);
    };
  }

  close(): Promise<void> {
    this.#closing ??= this.#flushAndClose();
    return this.#closing;
  }

  async #flushAndClose(): Promise<void> {
    this.#connected = false;
    await Promise.all([this.#connection.close(), this.#standby.close()]);
  }

  /** The client ends a subscription that the server refuses. Permissions can come back, so it is asked for again. */
  #subscribe(subject: string, onMessage: (message: Msg) => void): () => void {
    let subscription: Subscription | undefined;
    let retry: NodeJS.Timeout | undefined;
    const start = (): void => {
      if (this.#closing) return;
      subscription = this.#connection.subscribe(subject, (error, message) => {
        if (error) retry = setTimeout(start, RESUBSCRIBE_MS).unref();
        else if (!this.#closing) onMessage(message);
      });
    };
    start();
    return () => {
      clearTimeout(retry);
      subscription?.unsubscribe();
    };
  }

  #send(subject: string, data: MessageData, reply?: string): void {
    if (!this.#connected) return;
    try {
      this.#connection.publish(subject, data, reply);
    } catch (error) {
      const reason = `${lengthOf(partsOf(data))} bytes on ${subject} were not sent: ${messageOf(error)}`;
      queueMicrotask(() => this.#emit({ type: 'refused', reason }));
    }
  }

  #onProbeReply(reply: Msg): void {
    if (reply.headers?.code !== NO_RESPONDERS) return;
    this.#emit({ type: 'no-listener', subject: reply.subject.slice(this.#probeReplyPrefix.length) });
  }

  async #watchStatus(): Promise<void> {
    for await (const status of this.#connection.nats.status()) {
      if (!this.#closing) this.#onStatus(status);
    }
  }

  #onStatus({ type, data, permissionContext: denied }: Status): void {
    if (type === Events.Update) {
      this.#readServerInfo();
    } else if (type === Events.Error && (denied || this.#connected)) {
      const reason = denied
        ? `this NATS user lacks the ${denied.operation} permission for ${denied.subject}`
        : `the NATS server reported ${data}`;
      this.#emit({ type: 'refused', reason });
    }
  }

  /** The client's own list of removed servers leaves out those that the user named, so compare the server's lists. */
  #readServerInfo(): void {
    const { info } = this.#connection.nats;
    if (!info) return;
    const before = this.#clusterUrls;
    this.maxPayload = info.max_payload;
    this.#clusterUrls = info.connect_urls ?? [];
    this.#standby.review();
    if (before.some((url) => !this.#clusterUrls.includes(url))) this.#emit({ type: 'server-removed' });
  }

  #emit(event: TransportEvent): void {
    if (this.#closing) return;
    for (const listener of this.#listeners) callApart(listener, event);
  }
}

/** An exception that reached the client's read loop would end it silently, so it is thrown outside. */
function callApart<T>(callback: (value: T) => void, value: T): void {
  try {
    callback(value);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
