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
}

const CLUSTER_REPLICAS = 3;
const PLACEMENT_TRIES = 10;
const PLACEMENT_WAIT_MS = 200;
const CANNOT_REPLICATE: readonly unknown[] = [ApiCode.noPeers, ApiCode.insufficientResources, ApiCode.notClustered];

/** What the stream's leader knows, or `undefined` if there is no such stream. */
export async function streamInfo(jetStream: JetStream, name: string, query?: object): Promise<StreamInfo | undefined> {
  const answer = await jetStream.call<StreamInfo>('INFO', name, query);
  if (answer.error?.err_code === ApiCode.noStream) return undefined;
  if (answer.error) throw jetStream.failure(answer.error);
  // Without a leader a follower answers, from a copy that may be behind.
  if (answer.cluster?.name && !answer.cluster.leader) throw unavailable(`${name} has no leader`);
  return answer;
}

/** Creates the stream unless it exists. Several processes may do so at once. */
export async function ensureStream(jetStream: JetStream, connection: NatsConnection, spec: StreamSpec): Promise<void> {
  if (await streamInfo(jetStream, spec.name)) return;
  const create = async (replicas: number) => {
    const { error } = await jetStream.call('CREATE', spec.name, {
      name: spec.name,
      subjects: [`${spec.subjectPrefix}>`],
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
}
