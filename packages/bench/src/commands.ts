import type { GridOptions } from 'rekindle';
import type { Brokers } from './contestants/contestant.js';
import type { ContestantName } from './contestants/index.js';

export interface Stage extends Omit<Brokers, 'name'> {
  readonly repeats: number;
}

/** What a benchmark's child process can be told to do. */
export type Command =
  | { readonly type: 'serve'; readonly contestant: ContestantName; readonly brokers: Brokers; readonly worker: number }
  | { readonly type: 'connect'; readonly contestant: ContestantName; readonly brokers: Brokers }
  | { readonly type: 'race'; readonly race: string; readonly row: number }
  | { readonly type: 'scenario'; readonly scenario: string; readonly stage: Stage }
  | { readonly type: 'nodes'; readonly count: number; readonly options: GridOptions }
  | { readonly type: 'compute'; readonly rounds: number };
