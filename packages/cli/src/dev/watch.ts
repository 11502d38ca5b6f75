import { tmpdir } from 'node:os';
import { context } from 'esbuild';

/**
 * Calls `changed` now, and whenever one of the modules or a file that they import changes, appears or goes.
 * The bundler is used only to follow imports: nothing is written, and the nodes report what is wrong with the code.
 */
export async function watchImports(modules: string[], changed: () => void): Promise<() => Promise<void>> {
  const watcher = await context({
    entryPoints: modules.map((module, index) => ({ in: module, out: String(index) })),
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    outdir: tmpdir(),
    write: false,
    logLevel: 'silent',
    plugins: [{ name: 'reload', setup: (build) => build.onEnd(changed) }],
  });
  await watcher.watch();
  return () => watcher.dispose();
}
