import { GridError } from '@rekindle/core';
import { type ApiError, Empty, type Msg, type NatsConnection } from 'nats';
import { ApiCode, Grace, isAnyOf, refusal, unavailable } from './api-errors.js';
import type { RequestOptions, Requests } from './requests.js';

export type Answer<T> = (T & { error?: undefined }) | { error: ApiError };

export interface JetStreamPlace {
  /** Default: wherever the grid's streams are, and until there are any, the server's own. */
  readonly domain: string | undefined;
  /** A subject that one of the grid's streams takes, for finding their domain. */
  readonly locatorSubject: string;
  /** Streams that are found nowhere go to the domain that this one has found. */
  readonly beside?: Pick<JetStream, 'domain'>;
}

/**
 * JetStream's request and reply API. The client's own wrapper has fixed timeouts, and cannot read the next message
 * on a subject from the leader.
 */
export class JetStream {
  readonly #connection: Pick<NatsConnection, 'info'>;
  readonly #requests: Requests;
  readonly #locatorSubject: string;
  readonly #beside: JetStreamPlace['beside'];
  readonly #absence = new Grace();
  readonly #silence = new Grace();
  readonly #elsewhere = new Grace();
  #domain: string | undefined;
  #hasWorked = false;
  #metSilence = false;

  constructor(connection: Pick<NatsConnection, 'info'>, requests: Requests, place: JetStreamPlace) {
    this.#connection = connection;
    this.#requests = requests;
    this.#domain = place.domain;
    this.#locatorSubject = place.locatorSubject;
    this.#beside = place.beside;
  }

  /** The one that was given or found. */
  get domain(): string | undefined {
    return this.#domain;
  }

  /** Whether JetStream is certainly that of one server, the one in use. */
  get isSingleServer(): boolean {
    const { info } = this.#connection;
    return !this.#domain && info?.jetstream === true && !info.cluster;
  }

  /** `operation` is the subject without the API's prefix, such as `STREAM.INFO.ORDERS`. */
  async call<T>(operation: string, body?: object, options?: RequestOptions): Promise<Answer<T>> {
    const ask = () => this.request<T>(this.#subjectOf(operation), body ? JSON.stringify(body) : '', options);
    const askedIn = this.#domain;
    let answer = await ask();
    if (!askedIn && (!answer || isAnyOf(answer.error, ApiCode.noStream, ApiCode.disabledForAccount))) {
      await this.#locate();
      this.#domain ??= this.#beside?.domain;
      if (this.#domain) answer = await ask();
    }
    if (!answer) throw this.#absent();
    // A server that is shutting down also says that JetStream is off.
    if (isAnyOf(answer.error, ApiCode.disabled, ApiCode.disabledForAccount) && !this.#hasWorked) throw noJetStream();
    this.#hasWorked = true;
    return answer;
  }

  /** Gives `undefined` if nothing listens on `subject`, in which case the request had no effect. */
  async request<T>(
    subject: string,
    data: Uint8Array | string,
    options?: RequestOptions,
  ): Promise<Answer<T> | undefined> {
    const reply = await this.#requests.send(subject, data, options);
    if (!reply) return undefined;
    // The answer to an acknowledgement is empty.
    if (reply.data.length === 0) return {} as Answer<T>;
    try {
      return reply.json<Answer<T>>();
    } catch {
      throw new GridError('STORE_REFUSED', `Something other than JetStream answers ${subject}. End that subscription.`);
    }
  }

  pull(stream: string, consumer: string, batch: number): Promise<Msg[]> {
    return this.#requests.pull(this.#subjectOf(`CONSUMER.MSG.NEXT.${stream}.${consumer}`), batch);
  }

  pullBytes(stream: string, consumer: string, batch: number): Promise<Msg[]> {
    return this.#requests.pullBytes(this.#subjectOf(`CONSUMER.MSG.NEXT.${stream}.${consumer}`), batch);
  }

  /** The error to throw for a refusal that the caller has no use for. */
  failure(error: ApiError, stream: string): GridError {
    return refusal(error, stream, this.#connection.info?.version);
  }

  #subjectOf(operation: string): string {
    return this.#domain ? `$JS.${this.#domain}.API.${operation}` : `$JS.API.${operation}`;
  }

  /**
   * Messages cross a leaf link, but requests to `$JS.API` do not. So if the server's own JetStream lacks the streams,
   * another may have them, and its acknowledgement of a write names its domain.
   */
  async #locate(): Promise<void> {
    const { info } = this.#connection;
    if (info?.jetstream && !domainOf(info)) return this.#locateFromNoDomain();
    const answer = await this.#writeLocator().catch((error) => {
      // Silence may be a distant stream's election, but if it lasts it is a subscriber that only listens.
      if (info?.jetstream && !this.#silence.hasRunOut()) throw error;
    });
    if (answer?.error) throw this.failure(answer.error, this.#locatorSubject);
    if (!answer || answer.domain === domainOf(info)) return;
    if (!answer.domain) throw outOfReach();
    this.#domain ??= answer.domain;
  }

  /** Most such servers have no leaf link at all, so silence is waited for only once, and a refusal is passed over. */
  async #locateFromNoDomain(): Promise<void> {
    if (this.#metSilence) return;
    const answer = await this.#writeLocator().catch(() => {
      this.#metSilence = true;
    });
    if (!answer || answer.error) return;
    this.#domain ??= answer.domain;
    if (this.#domain) return;
    // Without domains, only asking tells this JetStream's stream from another's.
    const own = await this.request(this.#subjectOf(`STREAM.INFO.${answer.stream}`), '');
    if (!isAnyOf(own?.error, ApiCode.noStream)) return;
    // A cluster's new leader may not know of the stream yet.
    throw this.#elsewhere.hasRunOut() ? outOfReach() : unavailable(`${answer.stream} is in another JetStream`);
  }

  #writeLocator(): Promise<Answer<{ stream: string; domain?: string }> | undefined> {
    return this.request(this.#locatorSubject, Empty, { headers: 'Nats-Msg-Id: locate\r\n' });
  }

  #absent(): GridError {
    const { info } = this.#connection;
    const away = unavailable(`JetStream is not answering${this.#domain ? ` in the domain "${this.#domain}"` : ''}`);
    if (this.#hasWorked || !info || (info.jetstream && !this.#domain)) return away;
    // The server that has JetStream, or the leaf link to it, may be down just now.
    if ((this.#domain || info.cluster) && !this.#absence.hasRunOut()) return away;
    if (!this.#domain) return noJetStream();
    return new GridError(
      'NO_JETSTREAM',
      `No JetStream answers in the domain "${this.#domain}". Check jetStreamDomain, and the leaf link that leads there.`,
    );
  }
}

/** The client's type for the server's greeting lacks this field. */
export const domainOf = (info: object | undefined): string | undefined => (info as { domain?: string })?.domain;

function outOfReach(): GridError {
  return new GridError(
    'STORE_REFUSED',
    "This grid's streams are behind a leaf link, in a JetStream that has no domain. Give it one, and set jetStreamDomain to it.",
  );
}

function noJetStream(): GridError {
  return new GridError(
    'NO_JETSTREAM',
    'Checkpoints, limits and durable tasks need JetStream. Start the server with "nats-server -js", and enable it for this account. ' +
      'Behind a leaf node, set jetStreamDomain.',
  );
}

/** A delivery's reply subject is `$JS.ACK.<stream>.<consumer>.<deliveries>.<revision>.<position>.<time>.<pending>`. */
export function parseReceipt(receipt: string): { revision: number; position: number } {
  const tokens = receipt.split('.');
  // The longer form has a domain and an account before the stream.
  const at = tokens.length > 9 ? 7 : 5;
  return { revision: Number(tokens[at]), position: Number(tokens[at + 1]) };
}
