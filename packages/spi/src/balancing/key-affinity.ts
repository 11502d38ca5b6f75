import { hash } from 'node:crypto';
import { type GridNode, invalidOption, type LoadBalancingSpi, setting, settingsCheck } from '@rekindle/core';
import { builtIn } from '../built-in.js';

export interface KeyAffinityOptions<TArg> {
  /** A job's key. Default: its argument, which must then be a string or a number. */
  readonly key?: (arg: TArg) => string | number | bigint;
}

const checkOptions = settingsCheck({ key: setting.callback });

/**
 * Sends equal keys to one node while it lives. It uses rendezvous hashing, so every origin agrees,
 * and a node that joins or leaves moves only its own share of the keys.
 */
export function keyAffinityBalancing<TArg>(options: KeyAffinityOptions<TArg> = {}): LoadBalancingSpi {
  checkOptions('keyAffinityBalancing()', options);
  const spi: LoadBalancingSpi = {
    pick({ job, nodes }) {
      const key = options.key ? options.key(job.arg as TArg) : job.arg;
      if (!['string', 'number', 'bigint'].includes(typeof key)) {
        throw invalidOption(
          `Job ${job.index} has a key of type ${typeof key}. ` +
            'Give keyAffinityBalancing() a key function that returns a string or a number.',
        );
      }
      const scores = nodes.map(({ id }) => hash('sha1', `${id}:${key}`, 'buffer').readUIntBE(0, 6));
      return nodes[scores.indexOf(Math.max(...scores))] as GridNode;
    },
  };
  return builtIn(spi, 'keyAffinityBalancing', options);
}
