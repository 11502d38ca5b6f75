import { GridError, type StoreOptions } from '@rekindle/core';
import type { ApiError, StreamInfo } from 'nats';
import { ApiCode, Grace, isAnyOf, isOutOfRoom, unavailable } from './api-errors.js';
import type { JetStream } from './jetstream.js';

export interface StreamSpec {
  readonly name: string;
  readonly subjectPrefix: string;
  /** In ms; 0 keeps entries for ever. */
  readonly maxAge: number;
  readonly isQueue: boolean;
  /** Its part of the grid's storage, if that is limited. */
  readonly share: number;
  /** A stream with bounds of its own drops its oldest entries to keep within them. Any other refuses new ones. */
  readonly bounds?: { readonly bytes: number; readonly entriesPerSubject: number };
}

type Settings = Pick<StoreOptions, 'replicas' | 'storeSize'>;

interface AccountTier {
  readonly reserved_storage?: number;
  readonly limits: { readonly max_storage: number; readonly storage_max_stream_bytes: number };
}

const CLUSTER_REPLICAS = 3;
const MIB = 2 ** 20;
/** For an account that requires streams to have a size, and has no limit of its own. */
const DEFAULT_STORE_BYTES = 2048 * MIB;

/** What the stream's leader knows, or `undefined` if there is no such stream. */
export async function streamInfo(jetStream: JetStream, name: string, query?: object): Promise<StreamInfo | undefined> {
  const options = query && { replyKind: `subjects of ${name}` };
  const answer = await jetStream.call<StreamInfo>(`STREAM.INFO.${name}`, query, options);
  if (isAnyOf(answer.error, ApiCode.noStream)) return undefined;
  if (answer.error) throw jetStream.failure(answer.error, name);
  // Without a leader a follower answers, from a copy that may be behind.
  if (answer.cluster?.name && !answer.cluster.leader) throw unavailable(`${name} has no leader`);
  return answer;
}

/** A grid's streams. All are made at once, so that a result gets the settings under which its task was accepted. */
export class StreamSet {
  readonly #jetStream: JetStream;
  readonly #specs: readonly StreamSpec[];
  readonly #settings: Settings;
  readonly #tooFewServers = new Grace();
  #ensured: Promise<void> | undefined;

  constructor(jetStream: JetStream, specs: readonly StreamSpec[], settings: Settings) {
    this.#jetStream = jetStream;
    this.#specs = specs;
    this.#settings = settings;
  }

  /** Those that exist. */
  async list(): Promise<StreamInfo[]> {
    const infos = await Promise.all(this.#specs.map(({ name }) => streamInfo(this.#jetStream, name)));
    return infos.filter((info) => info !== undefined);
  }

  /** Creates those that are missing. Several processes may do so at once. */
  ensure(): Promise<void> {
    this.#ensured ??= this.#createMissing();
    return this.#ensured;
  }

  /** Makes the next `ensure` ask the server again. */
  doubt(): void {
    this.#ensured = undefined;
  }

  async #createMissing(): Promise<void> {
    const existing = await this.list();
    const missing = this.#specs.filter(({ name }) => !existing.some(({ config }) => config.name === name));
    const given = this.#settings.replicas;
    let replicas = given ?? (this.#jetStream.isSingleServer ? 1 : CLUSTER_REPLICAS);
    let errors = await this.#create(missing, replicas);
    if (given === undefined && errors.some(([, error]) => cannotReplicate(error))) {
      // Fewer copies are no loss on a lone server, nor beside streams that already have fewer.
      const isAlone = errors.some(([, error]) => isAnyOf(error, ApiCode.notClustered));
      const fewer = isAlone ? 1 : (existing[0]?.config.num_replicas ?? replicas);
      if (fewer < replicas) {
        replicas = fewer;
        errors = await this.#create(missing, replicas);
      }
    }
    if (errors[0]) throw this.#failure(...errors[0], replicas);
  }

  /** Gives the refusals, each with its stream's name. */
  async #create(specs: readonly StreamSpec[], replicas: number): Promise<[string, ApiError][]> {
    const attempt = async (bytesOf: (spec: StreamSpec) => number) => {
      const refusals = await Promise.all(specs.map((spec) => this.#createOne(spec, replicas, bytesOf(spec))));
      return refusals.filter((refusal) => refusal !== undefined);
    };
    const { storeSize } = this.#settings;
    const errors = await attempt(({ share }) => (storeSize ? storeSize * MIB * share : -1));
    if (!errors.some(([, error]) => isAnyOf(error, ApiCode.maxBytesRequired))) return errors;
    const { total, perStream } = await this.#allowance(replicas);
    return attempt(({ share }) => Math.min(total * share, perStream));
  }

  async #createOne(spec: StreamSpec, replicas: number, maxBytes: number): Promise<[string, ApiError] | undefined> {
    const { error } = await this.#jetStream.call(`STREAM.CREATE.${spec.name}`, {
      name: spec.name,
      subjects: [`${spec.subjectPrefix}>`],
      retention: spec.isQueue ? 'workqueue' : 'limits',
      storage: 'file',
      discard: spec.bounds ? 'old' : 'new',
      max_age: Math.round(spec.maxAge * 1e6),
      max_bytes: spec.bounds?.bytes ?? Math.ceil(maxBytes),
      max_msgs_per_subject: spec.bounds?.entriesPerSubject,
      num_replicas: replicas,
    });
    return !error || isAnyOf(error, ApiCode.streamExists) ? undefined : [spec.name, error];
  }

  /** Half of what the account has left, since a stream's size is reserved at once and others may need the rest. */
  async #allowance(replicas: number): Promise<{ total: number; perStream: number }> {
    const account = await this.#jetStream.call<AccountTier & { tiers?: Record<string, AccountTier> }>('INFO');
    if (account.error) throw this.#jetStream.failure(account.error, 'the account');
    const tier = account.tiers?.[`R${replicas}`];
    const { limits, reserved_storage: reserved = 0 } = tier ?? account;
    // Outside tiers, each copy counts against the limit.
    const free = (limits.max_storage - reserved * (tier ? 1 : replicas)) / (tier ? 1 : replicas);
    return {
      total: limits.max_storage > 0 ? Math.max(MIB, free / 2) : DEFAULT_STORE_BYTES,
      perStream: limits.storage_max_stream_bytes > 0 ? limits.storage_max_stream_bytes : Number.POSITIVE_INFINITY,
    };
  }

  #failure(stream: string, error: ApiError, replicas: number): GridError {
    if (replicas === 1 || !cannotReplicate(error)) return this.#jetStream.failure(error, stream);
    const problem = `NATS cannot hold ${replicas} replicas of ${stream}: ${error.description}`;
    // A server may be restarting, and a new cluster takes a moment to learn what its servers can hold.
    const mayPass = !isAnyOf(error, ApiCode.notClustered, ApiCode.noTier);
    if (mayPass && !this.#tooFewServers.hasRunOut()) return unavailable(problem);
    return new GridError(
      'INVALID_OPTION',
      `${problem}. It needs ${replicas} running JetStream servers with room, and an account that allows it. To keep fewer copies, lower replicas.`,
    );
  }
}

function cannotReplicate(error: ApiError): boolean {
  if (isAnyOf(error, ApiCode.noPeers)) return !isOutOfRoom(error);
  return isAnyOf(error, ApiCode.insufficientResources, ApiCode.notClustered, ApiCode.noTier);
}
