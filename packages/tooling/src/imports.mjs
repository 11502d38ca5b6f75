import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix, sep } from 'node:path';
import { transformSync } from 'esbuild';
import { circlesIn } from './circles.mjs';
import { filesUnder } from './files.mjs';

const PUBLIC = ['rekindle', 'rekindle/testing', '@rekindle/tooling'];
/** @param {string[]} names */
const internal = (...names) => names.map((name) => `@rekindle/${name}`);

/**
 * What each package may import from this repository.
 * @type {Record<string, string[]>}
 */
const ALLOWED = {
  core: [],
  spi: internal('core'),
  protocol: internal('core', 'spi'),
  memory: internal('core', 'spi', 'protocol'),
  nats: internal('core', 'spi', 'protocol'),
  runtime: internal('core', 'spi', 'protocol', 'memory', 'nats'),
  testing: ['rekindle', ...internal('core', 'spi', 'protocol', 'memory', 'nats', 'runtime')],
  cli: [...PUBLIC, ...internal('dashboard', 'display')],
  dashboard: [...PUBLIC, '@rekindle/display'],
  display: PUBLIC,
  examples: PUBLIC,
  bench: PUBLIC,
  tooling: [],
};

/** The folders of `runtime`, lowest first. Each may import only those before it. */
const RUNTIME_FOLDERS = [
  'support',
  'loading',
  'peer',
  'membership',
  'history',
  'placement',
  'limits',
  'origin',
  'durable',
  'client',
  'admin',
  'ipc',
  'executor',
  'coordinator',
  'node',
  'worker',
  'grid',
];

/** The benchmark measures bare NATS as a peer. */
const NATS_IMPORTERS = ['nats', 'bench'];
const IMPURE = ['setTimeout', 'setInterval', 'setImmediate', 'Date.now', 'performance.now', 'Math.random', 'process'];
/** The formatter starts every import statement on a line of its own. */
const IMPORT = /(?:^(?:import|export)\s[\w\s{},*$]*?\bfrom\s*|^import\s*|\b(?:import|require)\(\s*)['"]([^'"]+)['"]/gm;

/**
 * The layering rules that one file breaks.
 * @param {string} path From `packages/`, with forward slashes.
 * @param {string} source
 */
export function violationsIn(path, source) {
  const [owner = ''] = path.split('/');
  const allowed = ALLOWED[owner];
  if (!allowed) return [`${path}: package ${owner} has no layer. Give it one in packages/tooling/src/imports.mjs.`];
  const isTest = path.endsWith('.test.ts');

  /** @param {string} specifier */
  function problemWith(specifier) {
    if (/^(nats($|\/)|@nats-io\/)/.test(specifier) && !NATS_IMPORTERS.includes(owner)) {
      return 'only packages/nats may use the NATS client';
    }
    if (isTest) return undefined;
    if (specifier.startsWith('.')) {
      const target = posix.join(posix.dirname(path), specifier);
      const leaves = !target.startsWith(`${owner}/`) && target !== '../package.json';
      if (leaves) return 'import another package by its name';
      return owner === 'runtime' ? folderProblem(path, target) : undefined;
    }
    if (/^(rekindle($|\/(?!package\.json))|@rekindle\/)/.test(specifier) && !allowed?.includes(specifier)) {
      return `${owner} may import ${allowed?.join(', ') || 'no other package'}`;
    }
    return owner === 'core' && isBuiltin(specifier) ? 'core does no I/O' : undefined;
  }

  const violations = specifiersIn(source).flatMap((specifier) => {
    const problem = problemWith(specifier);
    return problem ? [`${path} imports ${specifier}: ${problem}.`] : [];
  });
  const impurities = owner === 'core' && !isTest ? impureGlobalsIn(source) : [];
  return [...violations, ...impurities.map((name) => `${path} uses ${name}: core is given its clock and randomness.`)];
}

/** @param {string} source */
function specifiersIn(source) {
  return Array.from(source.matchAll(IMPORT), ([, specifier = '']) => specifier);
}

/**
 * @param {string} path
 * @param {string} target
 */
function folderProblem(path, target) {
  // The package's entry files stand above all of its folders.
  const [from, to] = [path, target].map((file) => /^runtime\/src\/([^/]+)\//.exec(file)?.[1]);
  if (from === undefined) return undefined;
  const rank = RUNTIME_FOLDERS.indexOf(from);
  if (rank < 0) return `the folder ${from} has no place in RUNTIME_FOLDERS`;
  const allowed = RUNTIME_FOLDERS.slice(0, rank + 1);
  return to !== undefined && allowed.includes(to) ? undefined : `${from} may import ${allowed.join(', ')}`;
}

/**
 * esbuild replaces only true globals, so a comment or a `clock.setTimeout` does not count.
 * @param {string} source
 */
function impureGlobalsIn(source) {
  /** @param {string} name */
  const marker = (name) => `$impure_${name.replace('.', '_')}$`;
  const define = Object.fromEntries(
    IMPURE.flatMap((name) => [name, `globalThis.${name}`].map((spelling) => [spelling, marker(name)])),
  );
  const { code } = transformSync(source, { loader: 'ts', define });
  return IMPURE.filter((name) => code.includes(marker(name)));
}

/** @param {string} packages The folder that holds the packages. */
export function violationsUnder(packages) {
  const sources = readdirSync(packages).flatMap((name) =>
    filesUnder(join(packages, name, 'src'))
      .filter((file) => /\.[cm]?[jt]s$/.test(file))
      .map((file) => join(name, 'src', file))
      .map((path) => ({ path: path.replaceAll(sep, '/'), source: readFileSync(join(packages, path), 'utf8') })),
  );
  const imports = new Map(sources.map(({ path, source }) => [path, filesImportedBy(path, source)]));
  return [
    ...sources.flatMap(({ path, source }) => violationsIn(path, source)),
    ...circlesIn(imports).map((circle) => `These files import each other: ${circle.join(' -> ')}.`),
  ];
}

/**
 * Type imports count too.
 * @param {string} path
 * @param {string} source
 */
function filesImportedBy(path, source) {
  return specifiersIn(source)
    .filter((specifier) => specifier.startsWith('.'))
    .map((specifier) => posix.join(posix.dirname(path), specifier).replace(/\.js$/, '.ts'));
}
