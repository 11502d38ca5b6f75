import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { extname, join, sep } from 'node:path';
import type { Loader, Plugin } from 'esbuild';
import { conditionsIn } from './node-flags.js';
import { requireUnbundled } from './own-files.js';

export interface ImportGraph {
  /** The module, and the project's own files that it imports at any depth. */
  readonly sources: string[];
  /** The `package.json` of each installed package that those import. */
  readonly manifests: string[];
  /** Whether one of the sources is reached by `import()`, and so may be loaded at any time. */
  hasLateImports: boolean;
}

const PACKAGE_NAME = /^(@[^/]+\/)?[^./#][^/]*/;
/** esbuild would take a computed path for a pattern, and follow every file that fits it. */
const COMPUTED_IMPORT = /\b(import|require)(?=\s*\((?!\s*(?:\/\*.*?\*\/\s*)?(['"])[^'"\n]*\2\s*[,)]))/g;
/** esbuild follows only the global `require`, and not one from `createRequire`. */
const OWN_REQUIRE = /(?<=\b(?:const|let|var) )require\b/g;

/** Follows a module's imports without running it. */
export async function importGraphOf(module: string, tsconfig: string | undefined): Promise<ImportGraph> {
  const esbuild = requireUnbundled<typeof import('esbuild')>('esbuild', 'read a task module');
  const graph: ImportGraph = { sources: [], manifests: [], hasLateImports: false };
  await esbuild
    .build({
      entryPoints: [module],
      tsconfig,
      conditions: conditionsIn([...process.execArgv, ...(process.env.NODE_OPTIONS?.split(/\s+/) ?? [])]),
      bundle: true,
      write: false,
      platform: 'node',
      format: 'esm',
      logLevel: 'silent',
      plugins: [recorder(graph)],
    })
    .catch((failure) => {
      // An import that cannot be followed may be optional. If it is not, loading the module will say so.
      if (!failure?.errors) throw failure;
    });
  return graph;
}

function recorder(graph: ImportGraph): Plugin {
  return {
    name: 'import-graph',
    setup(build) {
      build.onResolve({ filter: /./ }, ({ path, importer, kind }) => {
        if (kind === 'entry-point') return undefined;
        const [name] = PACKAGE_NAME.exec(path) ?? [];
        if (isBuiltin(path) || name === 'rekindle') return { external: true };
        const manifest = name && installedManifest(name, importer);
        if (!manifest) {
          graph.hasLateImports ||= kind === 'dynamic-import';
          return undefined;
        }
        if (!graph.manifests.includes(manifest)) graph.manifests.push(manifest);
        return { external: true };
      });
      build.onLoad({ filter: /./, namespace: 'file' }, ({ path }) => {
        graph.sources.push(path);
        const loader = loaderFor(path);
        const source = loader === 'empty' ? '' : readFileSync(path, 'utf8');
        return { loader, contents: source.replace(COMPUTED_IMPORT, 'computed').replace(OWN_REQUIRE, 'declared') };
      });
    },
  };
}

/** `undefined` also for a package of the same workspace, whose files change as the project's own do. */
function installedManifest(name: string, importer: string): string | undefined {
  const folders = createRequire(importer).resolve.paths(name) ?? [];
  const manifest = folders.map((folder) => join(folder, name, 'package.json')).find((path) => existsSync(path));
  return manifest && realpathSync(manifest).includes(`${sep}node_modules${sep}`) ? manifest : undefined;
}

function loaderFor(path: string): Loader {
  const [, language] = /^\.[cm]?([jt]sx?)$/.exec(extname(path)) ?? [];
  return (language as Loader | undefined) ?? 'empty';
}
