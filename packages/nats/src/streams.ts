import { setTimeout as sleep } from 'node:timers/promises';
import { GridError } from '@rekindle/core';
import type { NatsConnection, StreamInfo } from 'nats';
import { ApiCode, type JetStream, unavailable } from './jetstream.js';

export interface StreamSpec {
  readonly name: string;
  readonly subjectPrefix: string;
  /** In ms; 0 keeps entries for ever. */
  readonly maxAge: number;
  readonly replicas?: number;
  readonly isQueue: boolean;
}

const CLUSTER_REPLICAS = 3;
const PLACEMENT_TRIES = 10;
const PLACEMENT_WAIT_MS = 200;
const CANNOT_REPLICATE: readonly unknown[] = [ApiCode.noPeers, ApiCode.insufficientResources, ApiCode.notClustered];

/** What the stream's leader knows, or `undefined` if there is no such stream. */
export async function streamInfo(jetStream: JetStream, name: string, query?: object): Promise<StreamInfo | undefined> {
  const answer = await jetStream.call<StreamInfo>(`STREAM.INFO.${name}`, query);
  if (answer.error?.err_code === ApiCode.noStream) return undefined;
  if (answer.error) throw jetStream.failure(answer.error);
  // Without a leader a follower answers, from a copy that may be behind.
  if (answer.cluster?.name && !answer.cluster.leader) throw unavailable(`${name} has no leader`);
  return answer;
}

/** A grid's streams. All are made at once, so that a result gets the settings under which its task was accepted. */
export class StreamSet {
  readonly #jetStream: JetStream;
  readonly #connection: NatsConnection;
  readonly #specs: readonly StreamSpec[];
  #ensured: Promise<Map<string, StreamInfo>> | undefined;

  constructor(jetStream: JetStream, connection: NatsConnection, specs: readonly StreamSpec[]) {
    this.#jetStream = jetStream;
    this.#connection = connection;
    this.#specs = specs;
  }

  /** Creates those that are missing, and gives all by name. Several processes may do so at once. */
  ensure(): Promise<Map<string, StreamInfo>> {
    this.#ensured ??= this.#ensureAll();
    return this.#ensured;
  }

  /** Makes the next `ensure` ask the server again. */
  doubt(): void {
    this.#ensured = undefined;
  }

  async #ensureAll(): Promise<Map<string, StreamInfo>> {
    const infos = new Map<string, StreamInfo>();
    for (const spec of this.#specs) {
      const info =
        (await streamInfo(this.#jetStream, spec.name)) ?? (await createStream(this.#jetStream, this.#connection, spec));
      infos.set(spec.name, info);
    }
    return infos;
  }
}

async function createStream(jetStream: JetStream, connection: NatsConnection, spec: StreamSpec): Promise<StreamInfo> {
  const create = async (replicas: number) => {
    const { error } = await jetStream.call(`STREAM.CREATE.${spec.name}`, {
      name: spec.name,
      subjects: [`${spec.subjectPrefix}>`],
      retention: spec.isQueue ? 'workqueue' : 'limits',
      storage: 'file',
      discard: 'new',
      max_age: Math.round(spec.maxAge * 1e6),
      num_replicas: replicas,
    });
    return error?.err_code === ApiCode.streamExists ? undefined : error;
  };

  const replicas = spec.replicas ?? (connection.info?.cluster ? CLUSTER_REPLICAS : 1);
  let error = await create(replicas);
  // A cluster that has just formed takes a moment to learn what its servers can hold.
  const hasEnoughServers = replicas > 1 && (connection.info?.connect_urls?.length ?? 1) >= replicas;
  for (let tries = 1; hasEnoughServers && tries < PLACEMENT_TRIES; tries++) {
    if (!CANNOT_REPLICATE.includes(error?.err_code)) break;
    await sleep(PLACEMENT_WAIT_MS);
    error = await create(replicas);
  }
  if (replicas > 1 && error && CANNOT_REPLICATE.includes(error.err_code)) {
    if (spec.replicas) {
      throw new GridError(
        'INVALID_OPTION',
        `NATS cannot hold ${replicas} replicas (${error.description}). Lower replicas, or add servers to the cluster.`,
      );
    }
    error = await create(1);
  }
  if (error) throw jetStream.failure(error);
  const info = await streamInfo(jetStream, spec.name);
  if (!info) throw unavailable(`${spec.name} is still being created`);
  return info;
}
