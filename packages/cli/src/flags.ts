import { InvalidArgumentError, Option } from 'commander';
import type { NodeAttributes, NodeOptions } from 'rekindle';

export const DEFAULT_SERVER = 'nats://127.0.0.1:4222';
const LONGEST_TIMER = 2 ** 31 - 1;
const MS_PER_UNIT: Readonly<Record<string, number>> = { '': 1, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export function duration(least: number): (text: string) => number {
  return (text) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)(ms|s|m|h)?$/.exec(text) ?? [];
    const ms = Math.round(Number(amount) * Number(MS_PER_UNIT[unit]));
    if (ms >= least && ms <= LONGEST_TIMER) return ms;
    throw new InvalidArgumentError(`Give a time from ${least} ms to 24 days, such as 1500 (ms), 30s, 5m or 2h.`);
  };
}

/** `8` and `true` become a number and a boolean, but only where no character is lost: `007` and `1.10` stay text. */
function attributeValue(text: string): NodeAttributes[string] {
  if (text === 'true' || text === 'false') return text === 'true';
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

function attributes(text: string, earlier: NodeAttributes = {}): NodeAttributes {
  const pairs = text.split(/,(?=[^,=]+=)/).map((pair) => {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new InvalidArgumentError('Give a name and a value, such as zone=eu-west.');
    return [key, attributeValue(value)];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

function resources(text: string, earlier: NodeOptions['resources']): NodeOptions['resources'] {
  const pairs = text.split(',').map((pair) => {
    const [, name, amount] = /^([^=]+)=(\d*\.?\d+)$/.exec(pair.trim()) ?? [];
    if (name) return [name, Number(amount)];
    throw new InvalidArgumentError('Give a name and an amount of 0 or more, such as gpu=2, or memory=4096 in MiB.');
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

const variableOf = (option: Option): string => `REKINDLE_${option.name().toUpperCase().replaceAll('-', '_')}`;

/** A flag that an environment variable can also set. It has no default here, which would hide the config module's. */
export function flag(syntax: string, help: string, parse?: (text: string, earlier: never) => unknown): Option {
  const option = new Option(syntax, help);
  option.env(variableOf(option));
  return parse ? option.argParser(parse as (text: string) => unknown) : option;
}

/** The library reads these variables itself, and knows which ways to sign in exclude each other. */
function accessFlag(syntax: string, help: string): Option {
  return new Option(syntax, `${help} (env: ${variableOf(new Option(syntax))})`);
}

const grouped = (heading: string, options: Option[]): Option[] => options.map((option) => option.helpGroup(heading));

export interface GridFlags {
  readonly server?: string;
  readonly grid?: string;
  readonly config?: string;
  readonly failureDetectionTimeout?: number;
  readonly logLevel?: string;
  readonly token?: string;
  readonly user?: string;
  readonly password?: string;
  readonly nkey?: string;
  readonly credentialsFile?: string;
  readonly tls?: true;
  readonly tlsFirst?: true;
  readonly tlsCa?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

export const gridFlags = (logLevel: string): Option[] =>
  grouped('Grid:', [
    flag('--grid <name>', 'the grid; grids on one server never see each other (default: default)'),
    flag('--config <module>', 'a module whose default export holds options and SPIs'),
    flag('--failure-detection-timeout <time>', 'a node silent for this long has left (default: 5s)', duration(100)),
    flag('--log-level <level>', 'what to log on stderr')
      .choices(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
      .default(logLevel),
  ]);

export const serverFlags = (fallback = DEFAULT_SERVER): Option[] =>
  grouped('Connection:', [
    flag('-s, --server <url>', `the NATS server, or several with commas (default: ${fallback})`),
    accessFlag('--token <token>', 'sign in with a token'),
    accessFlag('--user <name>', 'sign in as this user'),
    accessFlag('--password <password>', "that user's password"),
    accessFlag('--nkey <seed>', 'sign in with an NKey seed'),
    accessFlag('--credentials-file <file>', 'sign in with a .creds file'),
    accessFlag('--tls', 'require TLS'),
    accessFlag('--tls-first', "start TLS before the server's greeting"),
    accessFlag('--tls-ca <file>', 'trust this certificate authority'),
    accessFlag('--tls-cert <file>', 'present this client certificate'),
    accessFlag('--tls-key <file>', "that certificate's key"),
  ]);

export interface NodeFlags
  extends Pick<NodeOptions, 'name' | 'executors' | 'concurrency' | 'isolation' | 'executorMemory' | 'recycleAfter'> {
  readonly attr?: NodeAttributes;
  readonly resource?: NodeOptions['resources'];
  readonly collision?: 'fifo' | 'priority' | 'job-stealing';
  readonly maxWaiting?: number;
  readonly orphanTimeout?: number;
  readonly drainTimeout?: number;
  readonly abortGrace?: number;
}

export const nodeFlags = (heading: string): Option[] =>
  grouped(heading, [
    flag('--name <name>', "the node's name in logs and tables"),
    flag('--executors <count>', 'processes that run job code (default: the cores available)', wholeNumber(1, 1024)),
    flag(
      '--concurrency <count>',
      'its slots: jobs that run at once (default: one per executor)',
      wholeNumber(1, 100_000),
    ),
    flag('--attr <key=value>', 'an attribute for placing jobs; repeat it for more', attributes),
    flag('--resource <name=amount>', 'what it has beside slots, such as gpu=2; repeat it for more', resources),
    flag('--collision <spi>', 'who runs the waiting list (default: fifo)').choices([
      'fifo',
      'priority',
      'job-stealing',
    ]),
    flag('--max-waiting <count>', 'reject jobs when this many wait (default: no limit)', wholeNumber(0)),
    flag('--isolation <mode>', "inline runs jobs on the node's own thread (default: process)").choices([
      'process',
      'inline',
    ]),
    flag('--executor-memory <MiB>', "each executor's heap limit", wholeNumber(32, 1_000_000)),
    flag('--recycle-after <jobs>', 'replace an executor after this many jobs', wholeNumber(1)),
    flag('--orphan-timeout <time>', "how long to go on with a silent origin's jobs (default: 60s)", duration(1000)),
    flag('--drain-timeout <time>', 'how long running jobs may go on in a drain (default: 25s)', duration(0)),
    flag('--abort-grace <time>', 'how long an aborted job has before it is killed (default: 1s)', duration(0)),
  ]);

export const port = wholeNumber(0, 65_535);

export const dashboardFlags = (): Option[] =>
  grouped('Dashboard:', [
    flag('--host <host>', 'the address to serve on; any but loopback needs a token (default: 127.0.0.1)').env(
      'REKINDLE_DASHBOARD_HOST',
    ),
    // Kubernetes sets REKINDLE_PORT to a URL wherever a Service is named rekindle.
    flag('--port <port>', 'its port; 0 picks a free one', port).env('REKINDLE_DASHBOARD_PORT').default(4280),
    flag('--dashboard-token <token>', 'what a browser must present'),
  ]);
