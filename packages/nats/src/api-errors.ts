import { GridError } from '@rekindle/core';
import type { ApiError } from 'nats';

/** The server's `err_code` values that the store acts on. */
export const ApiCode = {
  accountLimit: 10002,
  noPeers: 10005,
  consumerFailed: 10012,
  consumerExists: 10013,
  noConsumer: 10014,
  insufficientResources: 10023,
  consumerLimit: 10026,
  streamLimit: 10027,
  insufficientMemory: 10028,
  noMessage: 10037,
  disabledForAccount: 10039,
  noSequence: 10043,
  insufficientStorage: 10047,
  createFailed: 10049,
  streamFailed: 10051,
  deleteFailed: 10057,
  streamExists: 10058,
  noStream: 10059,
  wrongLastSequence: 10071,
  notClustered: 10074,
  disabled: 10076,
  writeFailed: 10077,
  consumerStoreFailed: 10104,
  purgeFailed: 10110,
  maxBytesRequired: 10113,
  streamOffline: 10118,
  consumerOffline: 10119,
  noTier: 10120,
  streamBytesLimit: 10122,
  writeInFlight: 10164,
} as const;

export const isAnyOf = (error: ApiError | undefined, ...codes: number[]): boolean =>
  codes.some((code) => code === error?.err_code);

const OUT_OF_ROOM = [
  ApiCode.accountLimit,
  ApiCode.insufficientResources,
  ApiCode.consumerLimit,
  ApiCode.streamLimit,
  ApiCode.insufficientMemory,
  ApiCode.insufficientStorage,
  ApiCode.streamBytesLimit,
];
/** These wrap an inner error, which only their text tells apart. */
const WRAPPERS = [
  ApiCode.noPeers,
  ApiCode.consumerFailed,
  ApiCode.createFailed,
  ApiCode.streamFailed,
  ApiCode.deleteFailed,
  ApiCode.writeFailed,
  ApiCode.consumerStoreFailed,
  ApiCode.purgeFailed,
];
const OUT_OF_ROOM_TEXT = /maximum (bytes|messages)|no space|insufficient (storage|memory)/;
const LASTING_TEXT = /not permitted|sealed|too? large|permission denied|read-only/;
/** Servers that restart, and processes that race to create something. */
const PASSING = [
  ApiCode.consumerExists,
  ApiCode.noConsumer,
  ApiCode.noStream,
  ApiCode.streamOffline,
  ApiCode.consumerOffline,
  ApiCode.writeInFlight,
];
/** Too many requests, and temporarily unavailable. */
const PASSING_STATUSES = [429, 503];

export function isOutOfRoom(error: ApiError): boolean {
  return isAnyOf(error, ...OUT_OF_ROOM) || (isAnyOf(error, ...WRAPPERS) && OUT_OF_ROOM_TEXT.test(error.description));
}

/** The error for a refusal concerning `stream`. Only a refusal that is known to pass is worth retrying. */
export function refusal(error: ApiError, stream: string, serverVersion = ''): GridError {
  const { code, err_code: number, description } = error;
  if (isOutOfRoom(error)) {
    const restart = serverVersion.startsWith('2.9.')
      ? ' A 2.9 server may count removed entries as used until it is restarted.'
      : '';
    return new GridError(
      'STORE_FULL',
      `JetStream has no room for ${stream} (${description}). Raise the limits of the server, account or stream.${restart}`,
    );
  }
  const passes = isAnyOf(error, ...WRAPPERS)
    ? !LASTING_TEXT.test(description)
    : isAnyOf(error, ...PASSING) || PASSING_STATUSES.includes(code);
  if (passes) return unavailable(description);
  return new GridError(
    'STORE_REFUSED',
    `JetStream refused a request for ${stream}: ${description} (error ${number}). ` +
      `Change the setting of the stream or account that this names; "nats stream info ${stream}" shows the stream's.`,
  );
}

export function unavailable(reason: string): GridError {
  return new GridError(
    'STORE_UNAVAILABLE',
    `The store is out of reach (${reason}). If this lasts, check that the NATS servers are running.`,
  );
}

const GRACE_MS = 10_000;

/** For a refusal that a restart and a wrong setting both cause: it counts as passing until it has gone on too long. */
export class Grace {
  #since = 0;
  #lastSeen = Number.NEGATIVE_INFINITY;

  /** Call it each time that the refusal is met. */
  hasRunOut(): boolean {
    const now = Date.now();
    if (now - this.#lastSeen > 6 * GRACE_MS) this.#since = now;
    this.#lastSeen = now;
    return now - this.#since >= GRACE_MS;
  }
}
