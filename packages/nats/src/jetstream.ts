import { GridError, messageOf } from '@rekindle/core';
import {
  type ApiError,
  createInbox,
  ErrorCode,
  type Msg,
  type MsgHdrs,
  type NatsConnection,
  type NatsError,
} from 'nats';

/** The server's `err_code` values that the store acts on. */
export const ApiCode = {
  accountLimit: 10002,
  noPeers: 10005,
  insufficientResources: 10023,
  consumerLimit: 10026,
  streamLimit: 10027,
  noMessage: 10037,
  disabledForAccount: 10039,
  noSequence: 10043,
  insufficientStorage: 10047,
  deleteFailed: 10057,
  streamExists: 10058,
  noStream: 10059,
  wrongLastSequence: 10071,
  notClustered: 10074,
  disabled: 10076,
  writeFailed: 10077,
  maxBytesRequired: 10113,
} as const;

const DISABLED: readonly unknown[] = [ApiCode.disabled, ApiCode.disabledForAccount];
const OUT_OF_ROOM: readonly unknown[] = [
  ApiCode.accountLimit,
  ApiCode.insufficientResources,
  ApiCode.consumerLimit,
  ApiCode.streamLimit,
  ApiCode.insufficientStorage,
  ApiCode.maxBytesRequired,
];
const REQUEST_TIMEOUT_MS = 2000;
/** Without an expiry, a pull that loses the last message to another one is never answered. */
const PULL_EXPIRY_MS = 100;
const NOTHING_READY = [404, 408];

export type Answer<T> = (T & { error?: undefined }) | { error: ApiError };

/**
 * JetStream's request and reply API. The client's own wrapper asks for `$JS.API.INFO`, which a
 * user confined to one grid may not, and cannot read the next message on a subject from the leader.
 */
export class JetStream {
  readonly #connection: NatsConnection;
  readonly #link: { readonly connected: boolean };
  readonly #inboxPrefix: string;
  #hasWorked = false;

  constructor(connection: NatsConnection, link: { readonly connected: boolean }, inboxPrefix: string) {
    this.#connection = connection;
    this.#link = link;
    this.#inboxPrefix = inboxPrefix;
  }

  /** `operation` is the subject without the API's prefix, such as `STREAM.INFO.ORDERS`. */
  async call<T>(operation: string, body?: object): Promise<Answer<T>> {
    const answer = await this.request<T>(`$JS.API.${operation}`, body ? JSON.stringify(body) : '');
    if (answer) return answer;
    const { info } = this.#connection;
    throw info && !info.jetstream ? noJetStream() : unavailable('JetStream is not answering');
  }

  /** Gives `undefined` if nothing listens on `subject`, in which case the request had no effect. */
  async request<T>(subject: string, data: Uint8Array | string, headers?: MsgHdrs): Promise<Answer<T> | undefined> {
    if (!this.#link.connected) throw unavailable('the connection to NATS is down');
    try {
      const reply = await this.#connection.request(subject, data, { timeout: REQUEST_TIMEOUT_MS, headers });
      // The answer to an acknowledgement is empty.
      const answer = reply.data.length > 0 ? reply.json<Answer<T>>() : ({} as Answer<T>);
      this.#hasWorked ||= !answer.error;
      return answer;
    } catch (error) {
      const { code, permissionContext: denied } = error as NatsError;
      if (code === ErrorCode.NoResponders) return undefined;
      if (!denied) throw unavailable(messageOf(error));
      throw new GridError(
        'ACCESS_DENIED',
        `This NATS user may not use ${denied.subject}. Add it to the user's ${denied.operation} permissions.`,
      );
    }
  }

  /** The messages that a pull consumer has ready, within `limits`. What arrived before a failure is still given. */
  pull(stream: string, consumer: string, limits: { batch: number; max_bytes?: number }): Promise<Msg[]> {
    if (!this.#link.connected) return Promise.reject(unavailable('the connection to NATS is down'));
    return new Promise((resolve, reject) => {
      const messages: Msg[] = [];
      const finish = (problem?: string): void => {
        clearTimeout(silence);
        inbox.unsubscribe();
        if (problem && messages.length === 0) reject(unavailable(problem));
        else resolve(messages);
      };
      const inbox = this.#connection.subscribe(createInbox(this.#inboxPrefix), {
        callback: (error, message) => {
          const status = message?.headers?.code;
          if (error) return finish(messageOf(error));
          if (status) return finish(NOTHING_READY.includes(status) ? undefined : `${consumer} answered ${status}`);
          silence.refresh();
          if (messages.push(message) === limits.batch) finish();
        },
      });
      const silence = setTimeout(finish, REQUEST_TIMEOUT_MS, `${consumer} is not answering`);
      const request = JSON.stringify({ ...limits, no_wait: true, expires: PULL_EXPIRY_MS * 1e6 });
      this.#connection.publish(`$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`, request, {
        reply: inbox.getSubject(),
      });
    });
  }

  /** The error to throw for a refusal that the caller has no use for. */
  failure({ err_code: code, description }: ApiError): GridError {
    // A server that is shutting down also says that JetStream is off.
    if (DISABLED.includes(code) && !this.#hasWorked) return noJetStream();
    if (OUT_OF_ROOM.includes(code) || (code === ApiCode.writeFailed && /maximum|no space/.test(description))) {
      const restart = this.#connection.info?.version.startsWith('2.9.')
        ? ' A 2.9 server may count removed entries as used until it is restarted.'
        : '';
      return new GridError(
        'STORE_FULL',
        `JetStream has no room (${description}). Raise the limits of the server, account or stream.${restart}`,
      );
    }
    return unavailable(description);
  }
}

export function unavailable(reason: string): GridError {
  return new GridError(
    'STORE_UNAVAILABLE',
    `The store is out of reach (${reason}). If this lasts, check that the NATS servers are running.`,
  );
}

function noJetStream(): GridError {
  return new GridError(
    'NO_JETSTREAM',
    'Checkpoints and durable tasks need JetStream. Start the server with "nats-server -js", and enable it for this account.',
  );
}

/** A delivery's reply subject is `$JS.ACK.<stream>.<consumer>.<deliveries>.<revision>.<position>.<time>.<pending>`. */
export function parseReceipt(receipt: string): { revision: number; position: number } {
  const tokens = receipt.split('.');
  // The longer form has a domain and an account before the stream.
  const at = tokens.length > 9 ? 7 : 5;
  return { revision: Number(tokens[at]), position: Number(tokens[at + 1]) };
}
