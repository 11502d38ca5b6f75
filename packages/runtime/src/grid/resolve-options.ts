import { dirname, resolve } from 'node:path';
import {
  type ConnectionOptions,
  type GridSpis,
  overlay,
  type StoreOptions,
  setting,
  settingsCheck,
} from '@rekindle/core';
import { loadConfig, locateModule } from '../loading/load-module.js';
import { DEFAULT_TIMING, type Timing } from '../peer/surroundings.js';
import type { GridOptions, NodeOptions } from './options.js';

const isText = (value: unknown): boolean => typeof value === 'string' && value !== '';
const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null;
const isModule = (value: unknown): boolean => isText(value) || (value instanceof URL && value.protocol === 'file:');
const isListOf = (value: unknown, fits: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.length > 0 && value.every(fits);
const MOST_LOCAL_NODES = 1024;

const NODE_RULES = {
  tasks: setting.rule(
    'a path, a file URL or a list of task classes',
    (value) => isModule(value) || isListOf(value, (item) => typeof item === 'function'),
  ),
  name: setting.text(),
  attributes: setting.attributes,
  executors: setting.count(1, 1024),
  concurrency: setting.count(1, 100_000),
  resources: setting.object,
  collisionSpi: setting.rule(
    '"fifo", "priority", "job-stealing" or a collision SPI',
    (value) => isObject(value) || ['fifo', 'priority', 'job-stealing'].includes(value as string),
  ),
  isolation: setting.oneOf('process', 'inline'),
  executorMemory: setting.count(32, 1_000_000),
  recycleAfter: setting.count(1),
  jobOutput: setting.oneOf('stdout', 'stderr'),
} satisfies Record<keyof NodeOptions, unknown>;

const SPI_OPTIONS = ['failoverSpi', 'loadBalancingSpi', 'checkpointSpi', 'topologySpi'] as const;
const spis = setting.rule('an SPI, or an object of SPIs by name', isObject);

export const checkNodeOptions = settingsCheck(NODE_RULES);

const checkGridOptions = settingsCheck({
  ...NODE_RULES,
  servers: setting.rule('a NATS URL or a list of them', (value) => [value].flat().every(isText)),
  token: setting.text(65_536),
  user: setting.text(65_536),
  password: setting.text(65_536),
  nkey: setting.text(65_536),
  credentialsFile: setting.text(4096),
  tls: setting.rule(
    'true, false or { caFile, certFile, keyFile, handshakeFirst }',
    (value) => typeof value === 'boolean' || isObject(value),
  ),
  jetStreamDomain: setting.rule(
    'a name without dots, spaces or wildcards',
    (value) => typeof value === 'string' && /^[^\s.*>]+$/.test(value),
  ),
  storeSize: setting.count(1),
  history: setting.flag,
  replicas: setting.count(1, 5),
  retention: setting.milliseconds(1000, 3650 * 86_400_000),
  failoverSpi: spis,
  loadBalancingSpi: spis,
  checkpointSpi: spis,
  topologySpi: spis,
  failureDetectionTimeout: setting.milliseconds(100),
  topologyWait: setting.milliseconds(0),
  policyTimeout: setting.milliseconds(1),
  orphanTimeout: setting.milliseconds(1000),
  drainTimeout: setting.milliseconds(0),
  abortGrace: setting.milliseconds(0),
  grid: setting.text(40),
  nodes: setting.rule(
    `a whole number from 0 to ${MOST_LOCAL_NODES}, or a list of node options`,
    (value) =>
      (Number.isInteger(value) && Number(value) >= 0 && Number(value) <= MOST_LOCAL_NODES) || isListOf(value, isObject),
  ),
  config: setting.rule('a path or a file URL', isModule),
  logger: setting.rule('a pino logger', (value) => typeof Object(value).child === 'function'),
  inspect: setting.rule('a function or an observer', (value) => typeof value === 'function' || isObject(value)),
} satisfies Record<keyof GridOptions, unknown>);

const checkTls = settingsCheck({
  caFile: setting.text(4096),
  certFile: setting.text(4096),
  keyFile: setting.text(4096),
  handshakeFirst: setting.flag,
});

type Environment = Readonly<Record<string, string | undefined>>;

function accessFrom(env: Environment): ConnectionOptions & StoreOptions {
  const read = (name: string): string | undefined => env[`REKINDLE_${name}`] || undefined;
  const isOn = (name: string): true | undefined => !/^(0|false|no|off)$/i.test(read(name) ?? 'off') || undefined;
  const tls = {
    caFile: read('TLS_CA'),
    certFile: read('TLS_CERT'),
    keyFile: read('TLS_KEY'),
    handshakeFirst: isOn('TLS_FIRST'),
  };
  return {
    jetStreamDomain: read('JETSTREAM_DOMAIN'),
    token: read('TOKEN'),
    user: read('USER'),
    password: read('PASSWORD'),
    nkey: read('NKEY'),
    credentialsFile: read('CREDENTIALS_FILE'),
    tls: Object.values(tls).some(Boolean) ? tls : isOn('TLS'),
  };
}

const WAYS_TO_SIGN_IN = [['token'], ['user', 'password'], ['nkey'], ['credentialsFile']] as const;

/** `upper` over `lower`. A way to sign in replaces the other ways, but a password may come apart from its user. */
function layer(lower: GridOptions, upper: GridOptions): GridOptions {
  const unused = WAYS_TO_SIGN_IN.filter((way) => way.every((name) => upper[name] === undefined));
  const replaced = unused.length < WAYS_TO_SIGN_IN.length ? unused.flat() : [];
  const merged = overlay({ ...lower, ...Object.fromEntries(replaced.map((name) => [name, undefined])) }, upper);
  if (typeof lower.tls !== 'object' || !upper.tls) return merged;
  return { ...merged, tls: overlay(lower.tls, upper.tls === true ? {} : upper.tls) };
}

export interface ResolvedOptions extends GridOptions {
  readonly config?: string;
  readonly timing: Timing;
  /** SPI options that were given in code, and so cannot reach a node's other processes. */
  readonly localSpis: readonly (keyof GridSpis)[];
}

/** Checks the options and merges their sources: the caller beats the environment, which beats the config module. */
export async function resolveOptions(caller: string, given: GridOptions, env: Environment): Promise<ResolvedOptions> {
  checkGridOptions(caller, given);
  const config = given.config === undefined ? undefined : locateModule(given.config, 'config module');
  const options = layer(layer(config === undefined ? {} : await configuredIn(config), accessFrom(env)), given);
  if (typeof options.tls === 'object') checkTls(`${caller}: tls`, options.tls);
  if (typeof options.nodes === 'object') for (const node of options.nodes) checkNodeOptions(`${caller}: nodes`, node);
  const timings = Object.keys(DEFAULT_TIMING).map((name) => [name, options[name as keyof Timing]]);
  const servers = options.servers?.length ? options.servers : undefined;
  const localSpis = SPI_OPTIONS.filter((option) => given[option] !== undefined);
  return { ...options, servers, config, localSpis, timing: overlay(DEFAULT_TIMING, Object.fromEntries(timings)) };
}

async function configuredIn(path: string): Promise<GridOptions> {
  const options: GridOptions = await loadConfig(path);
  checkGridOptions(`The config module ${path}`, options);
  const { tasks } = options;
  return typeof tasks === 'string' && !tasks.startsWith('file:')
    ? { ...options, tasks: resolve(dirname(path), tasks) }
    : options;
}
