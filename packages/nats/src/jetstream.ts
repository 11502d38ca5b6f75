import { GridError, messageOf } from '@rekindle/core';
import { type ApiError, ErrorCode, type MsgHdrs, type NatsConnection, type NatsError } from 'nats';

/** The server's `err_code` values that the store acts on. */
export const ApiCode = {
  accountLimit: 10002,
  noPeers: 10005,
  insufficientResources: 10023,
  streamLimit: 10027,
  noMessage: 10037,
  disabledForAccount: 10039,
  insufficientStorage: 10047,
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
  ApiCode.streamLimit,
  ApiCode.insufficientStorage,
  ApiCode.maxBytesRequired,
];
const REQUEST_TIMEOUT_MS = 2000;

export type Answer<T> = (T & { error?: undefined }) | { error: ApiError };

/**
 * JetStream's request and reply API. The client's own wrapper asks for `$JS.API.INFO`, which a
 * user confined to one grid may not, and cannot read the next message on a subject from the leader.
 */
export class JetStream {
  readonly #connection: NatsConnection;
  readonly #link: { readonly connected: boolean };
  #hasWorked = false;

  constructor(connection: NatsConnection, link: { readonly connected: boolean }) {
    this.#connection = connection;
    this.#link = link;
  }

  async call<T>(operation: string, stream: string, body: object = {}): Promise<Answer<T>> {
    const answer = await this.request<T>(`$JS.API.STREAM.${operation}.${stream}`, JSON.stringify(body));
    if (answer) return answer;
    const { info } = this.#connection;
    throw info && !info.jetstream ? noJetStream() : unavailable('JetStream is not answering');
  }

  /** Gives `undefined` if nothing listens on `subject`, in which case the request had no effect. */
  async request<T>(subject: string, data: Uint8Array | string, headers?: MsgHdrs): Promise<Answer<T> | undefined> {
    if (!this.#link.connected) throw unavailable('the connection to NATS is down');
    try {
      const reply = await this.#connection.request(subject, data, { timeout: REQUEST_TIMEOUT_MS, headers });
      const answer = reply.json<Answer<T>>();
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
