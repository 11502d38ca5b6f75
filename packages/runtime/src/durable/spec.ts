import { invalidOption, type RunOptions } from '@rekindle/core';
import { Fingerprint, seal, unseal } from '@rekindle/protocol';
import { refuseContradictions } from '../origin/job-rules.js';
import type { Origin } from '../origin/origin.js';
import type { RunPlan } from '../origin/run-plan.js';
import { type StoredSpis, storedSpisOf, UNNAMED } from '../origin/spi-registry.js';
import type { TaskKind } from '../origin/task-kind.js';
import type { ParentRecord, SpecRecord } from './records.js';

/** How a durable task is submitted. */
export interface Submission extends Pick<RunOptions, 'detach'> {
  /** Whether something may already be stored under its id. */
  readonly idWasChosen: boolean;
  readonly parent?: ParentRecord;
}

/** Which SPI options were given in code, and so are known to this process alone. */
export type LocalSpis = readonly (keyof StoredSpis)[];

const spisByKind = new WeakMap<TaskKind, StoredSpis>();

function keptSpis(kind: TaskKind, local: LocalSpis): StoredSpis {
  const spis = spisByKind.get(kind) ?? storedSpisOf(kind.definition, kind.spis);
  spisByKind.set(kind, spis);
  const lost = local.find((option) => spis[option]?.name === UNNAMED && !spis[option].builtIn);
  if (!lost) return spis;
  throw invalidOption(
    `Durable task "${kind.definition.name}" would use this grid's ${lost}, which has no name and so cannot be found by a node ` +
      `that takes the task over. Put it on the task with @GridTaskSpis, or name it (${lost}: { mine: … }) in a config module that the nodes load too.`,
  );
}

/** Throws what no owner could run, before anything is stored. `submittedAt` is by this process's clock. */
export function specFor(
  origin: Origin,
  { id, kind, input, options, policy }: RunPlan,
  { parent, idWasChosen }: Submission,
  local: LocalSpis,
): SpecRecord {
  const { name, version } = kind.definition;
  refuseContradictions(name, options, policy);
  const sealed = seal(input, 'input');
  return {
    // A generated id is unique itself. Tasks that need no more share their messages to nodes.
    submission: idWasChosen ? origin.newId() : id,
    name,
    version,
    inputPrint: Fingerprint.of(options.shortcut ? { [`${options.shortcut}()`]: unseal(sealed) } : unseal(sealed)),
    parent,
    input: sealed,
    options,
    neverMoves: policy.spi.traits?.neverMoves ?? false,
    submittedAt: origin.world.clock.now(),
    spis: keptSpis(kind, local),
    depth: origin.depth,
  };
}
