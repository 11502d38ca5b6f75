import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { PUBLIC_SOURCES } from './bundle.mjs';
import { filesUnder } from './files.mjs';
import { root, tsc } from './shell.mjs';

const SPECIFIER = /(?<=^(?:import|export|\}) [^\n]*?from |import\()(['"])([^'"\n]+)\1/gm;

/** Emits the declarations of the public entries and all they import. Gives each file's text by its path in `dist`. */
export function declarations() {
  const packages = join(root, 'packages');
  const { paths } = JSON.parse(readFileSync(join(root, 'tsconfig.json'), 'utf8')).compilerOptions;
  /** @type {Record<string, string>} */
  const sources = { ...PUBLIC_SOURCES };
  for (const [name, [path]] of Object.entries(paths)) sources[name] = join(root, path);

  mkdirSync(join(root, '.cache'), { recursive: true });
  const scratch = mkdtempSync(join(root, '.cache', 'types-'));
  try {
    const compilerOptions = {
      noEmit: false,
      declaration: true,
      emitDeclarationOnly: true,
      rootDir: packages,
      outDir: join(scratch, 'out'),
      paths: Object.fromEntries(Object.entries(sources).map(([name, path]) => [name, [path]])),
    };
    const project = { extends: join(root, 'tsconfig.json'), compilerOptions, files: Object.values(PUBLIC_SOURCES) };
    writeFileSync(join(scratch, 'tsconfig.json'), JSON.stringify({ ...project, include: [] }));
    tsc('-p', scratch);

    /** @type {Map<string, string>} */
    const texts = new Map();
    for (const file of filesUnder(compilerOptions.outDir)) {
      const directory = dirname(resolve(packages, file));
      // Users have no workspace packages, so their names become relative paths.
      const text = readFileSync(join(compilerOptions.outDir, file), 'utf8').replace(SPECIFIER, (whole, _, name) => {
        const source = sources[name];
        return source ? `'./${relative(directory, source).replaceAll(sep, '/').replace(/\.ts$/, '.js')}'` : whole;
      });
      texts.set(join('types', file), text);
      // TypeScript takes a declaration's module format from the nearest package.json.
      texts.set(join('cjs/types', file), text);
    }
    return texts;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
