import { realpathSync } from 'node:fs';
import { FIRST_DIRECTORY } from '../loading/executor-flag.js';
import { importGraphOf } from '../loading/import-graph.js';
import { loadingFlagsIn } from '../loading/node-flags.js';
import { ownFile } from '../loading/own-files.js';
import { type Release, releaseOf } from '../loading/release.js';
import { isTypeScript, TSCONFIG_VARIABLE, tsconfigOf } from '../loading/tsconfig.js';

/** What a node's worker processes run. It is settled when the node starts, so that all of them run the same. */
export interface WorkerCode {
  /** Node's arguments. */
  readonly args: readonly string[];
  /** Where the paths in those arguments start from, if the node has since changed its directory. */
  readonly startIn: string | undefined;
  /** Variables that a worker has only while it starts. */
  readonly startEnv: Readonly<Record<string, string>>;
  /** Absolute paths. */
  readonly module: string;
  readonly config: string | undefined;
  readonly release: Release;
  readonly hasLateImports: boolean;
}

export async function workerCodeFor(givenModule: string, givenConfig: string | undefined): Promise<WorkerCode> {
  const flags = loadingFlagsIn(process.execArgv);
  const args = [...flags, ownFile('executor.js', 'start executors')];
  // A deploy may point a symlink at another release.
  const keepsLinks = [...flags, process.env.NODE_OPTIONS].join(' ').includes('--preserve-symlinks');
  const pinned = (path: string): string => (keepsLinks ? path : realpathSync(path));
  const module = pinned(givenModule);
  const config = givenConfig && pinned(givenConfig);

  const roots = config ? [module, config] : [module];
  const tsconfigs = roots.map((path) => (isTypeScript(path) ? tsconfigOf(path)?.path : undefined));
  const graphs = await Promise.all(roots.map((path, at) => importGraphOf(path, tsconfigs[at])));
  const [tsconfig] = tsconfigs;
  return {
    args,
    startIn: flags.length > 0 && FIRST_DIRECTORY !== process.cwd() ? FIRST_DIRECTORY : undefined,
    // If the flags preload tsx, it compiles the task module before our own hooks can.
    startEnv: tsconfig && !process.env[TSCONFIG_VARIABLE] ? { [TSCONFIG_VARIABLE]: tsconfig } : {},
    module,
    config,
    release: releaseOf([...roots, ...graphs.flatMap(({ sources, manifests }) => [...sources, ...manifests])]),
    hasLateImports: graphs.some(({ hasLateImports }) => hasLateImports),
  };
}
