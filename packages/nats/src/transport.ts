import { messageOf } from '@rekindle/core';
import type { Transport, TransportEvent } from '@rekindle/protocol';
import { createInbox, Empty, Events, type Msg, type NatsConnection, type Status } from 'nats';

const NO_RESPONDERS = 503;

/** The transport port on core NATS. */
export class NatsTransport implements Transport {
  maxPayload = 0;
  readonly #connection: NatsConnection;
  /** A probe's reply subject is this and then the probed subject, since a 503 says nothing else about its cause. */
  readonly #probeReplyPrefix: string;
  readonly #listeners = new Set<(event: TransportEvent) => void>();
  readonly #pendingFlushes = new Set<() => void>();
  #clusterUrls: readonly string[] = [];
  #connected = true;
  #closing?: Promise<void>;

  constructor(connection: NatsConnection, inboxPrefix: string) {
    this.#connection = connection;
    this.#probeReplyPrefix = `${createInbox(inboxPrefix)}.`;
    this.#readServerInfo();
    connection.subscribe(`${this.#probeReplyPrefix}>`, {
      callback: (error, reply) => {
        if (!error) this.#onProbeReply(reply);
      },
    });
    void this.#watchStatus();
    void connection.closed().then((error) => {
      this.#connected = false;
      for (const done of this.#pendingFlushes) done();
      this.#emit({ type: 'lost', reason: messageOf(error ?? 'the connection closed') });
    });
  }

  get connected(): boolean {
    return this.#connected;
  }

  publish(subject: string, data: Uint8Array): void {
    this.#send(subject, data);
  }

  subscribe(subject: string, onMessage: (data: Uint8Array) => void): () => void {
    if (this.#connection.isClosed()) return () => {};
    const subscription = this.#connection.subscribe(subject, {
      callback: (error, message) => {
        if (!error && !this.#closing) callApart(onMessage, message.data);
      },
    });
    return () => subscription.unsubscribe();
  }

  probe(subject: string): void {
    this.#send(subject, Empty, { reply: this.#probeReplyPrefix + subject });
  }

  onEvent(listener: (event: TransportEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async flush(): Promise<void> {
    if (!this.#connected) return;
    // The client rejects a flush when it drops the link, but leaves it pending when it closes.
    await new Promise<void>((resolve) => {
      const done = () => {
        this.#pendingFlushes.delete(done);
        resolve();
      };
      this.#pendingFlushes.add(done);
      this.#connection.flush().then(done, done);
    });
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
    const flushed = this.flush();
    this.#connected = false;
    await flushed;
    await this.#connection.close();
  }

  #send(subject: string, data: Uint8Array, options?: { reply: string }): void {
    if (!this.#connected) return;
    try {
      this.#connection.publish(subject, data, options);
    } catch (error) {
      const reason = `${data.length} bytes on ${subject} were not sent: ${messageOf(error)}`;
      queueMicrotask(() => this.#emit({ type: 'refused', reason }));
    }
  }

  #onProbeReply(reply: Msg): void {
    if (reply.headers?.code !== NO_RESPONDERS) return;
    this.#emit({ type: 'no-listener', subject: reply.subject.slice(this.#probeReplyPrefix.length) });
  }

  async #watchStatus(): Promise<void> {
    for await (const status of this.#connection.status()) {
      if (!this.#closing) this.#onStatus(status);
    }
  }

  #onStatus({ type, data, permissionContext: denied }: Status): void {
    if (type === Events.Update) {
      this.#readServerInfo();
    } else if (type === Events.Disconnect && this.#connected) {
      this.#connected = false;
      this.#emit({ type: 'disconnected' });
    } else if (type === Events.Reconnect && !this.#connected) {
      this.#connected = true;
      this.#emit({ type: 'reconnected' });
    } else if (type === Events.Error) {
      const reason = denied
        ? `this NATS user lacks the ${denied.operation} permission for ${denied.subject}`
        : `the NATS server reported ${data}`;
      this.#emit({ type: 'refused', reason });
    }
  }

  /** The client's own list of removed servers leaves out those that the user named, so compare the server's lists. */
  #readServerInfo(): void {
    const { info } = this.#connection;
    if (!info) return;
    const before = this.#clusterUrls;
    this.maxPayload = info.max_payload;
    this.#clusterUrls = info.connect_urls ?? [];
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
