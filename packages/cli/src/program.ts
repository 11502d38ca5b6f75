import { Command, Option } from 'commander';
import { UsageError } from './exit.js';
import { dashboardFlags, duration, flag, gridFlags, nodeFlags, port, serverFlags, wholeNumber } from './flags.js';
import { reserveStdout } from './output.js';
import { inertLines } from './text.js';
import { VERSION } from './version.js';

/* Each command's code is imported when it runs, so that no command pays for another's libraries. */
const admin = () => import('./commands/admin.js');
const durable = () => import('./commands/durable.js');
const tasks = () => import('./commands/tasks.js');

const MODULE = ['<module>', 'a TypeScript or JavaScript file that exports tasks'] as const;
const TASK_ID = ['<id>', 'the task\'s id, as "rekindle tasks" lists it'] as const;
const MOST_NODES = 1024;

const clientFlags = (): Option[] => [...gridFlags('error'), ...serverFlags()];
const adminFlags = (): Option[] => [new Option('--json', 'print JSON, for scripts'), ...clientFlags()];
const oneRunFlags = (): Option[] => [
  new Option('--run <run>', 'one of several runs with this id, as "rekindle tasks" lists it (default: the latest)'),
  ...adminFlags(),
];
const examples = (lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

function define(program: Command, name: string, summary: string, options: Option[], samples: string[]): Command {
  const command = program.command(name).description(summary).addHelpText('after', examples(samples));
  for (const option of options) command.addOption(option);
  return command.showHelpAfterError(`See "rekindle ${name} --help".`).hook('preAction', reserveStdout);
}

/** `--nodes` asks for the embedded grid and `--server` for another. As ever, a flag beats a variable. */
function chooseGrid(command: Command): void {
  if (command.getOptionValueSource('nodes') !== 'cli') return;
  if (command.getOptionValueSource('server') === 'cli') {
    throw new UsageError('--nodes starts an embedded grid and --server joins another. Give one of them.');
  }
  command.setOptionValue('server', undefined);
}

function addRunning(program: Command): void {
  program.commandsGroup('Run tasks:');
  const runFlags = [
    new Option('-i, --input <json>', "the task's input: JSON, @file, or - for stdin"),
    new Option('--input-file <file>', 'a file that holds the input as JSON').conflicts('input'),
    new Option('--id <id>', "names the run; a durable task's id given again joins that task"),
    new Option('--detach', 'store a durable task, print its id and leave it to the nodes'),
    flag('--timeout <time>', 'fail the task after this long', duration(1)),
    flag('--job-timeout <time>', 'stop an attempt that has run this long', duration(1)),
    flag('--topology-wait <time>', 'how long to wait for a node (default: 10s)', duration(0)),
    flag('--nodes <count>', 'run on an embedded grid of this many nodes (default: 2)', wholeNumber(1, MOST_NODES)),
    ...nodeFlags('Each node of the embedded grid (without --server):'),
    ...gridFlags('error'),
    ...serverFlags('none; the embedded grid'),
  ];
  define(program, 'run', 'Run a task and print its output as JSON', runFlags, [
    'rekindle run tasks.ts squares --input 1000',
    'rekindle run tasks.ts count --input @folders.json --server nats://127.0.0.1:4222',
    'rekindle run tasks.ts nightly --id tonight --detach --server nats://127.0.0.1:4222',
  ])
    .argument(...MODULE)
    .argument('<task>', "the task's name: that of @GridTaskName, or of its class")
    .hook('preAction', chooseGrid)
    .action(async (module, task, flags) => (await import('./commands/run.js')).run(module, task, flags));

  define(program, 'attach', 'Follow a durable task and print its output', clientFlags(), ['rekindle attach tonight'])
    .argument(...TASK_ID)
    .action(async (id, flags) => (await durable()).attach(id, flags));

  define(program, 'status', 'Print how a durable task stands, with or without nodes', adminFlags(), [
    'rekindle status tonight',
    'rekindle status tonight --json | jq .output',
  ])
    .argument(...TASK_ID)
    .action(async (id, flags) => (await durable()).status(id, flags));

  const retryFlags = [new Option('--detach', 'print its id, and leave it to the nodes'), ...clientFlags()];
  define(program, 'retry', "Run a durable task's failed and unfinished jobs, and print its whole output", retryFlags, [
    'rekindle retry tonight',
  ])
    .argument(...TASK_ID)
    .action(async (id, flags) => (await durable()).retry(id, flags));
}

function addServing(program: Command): void {
  program.commandsGroup('Serve tasks:');
  const servingFlags = [
    flag('--http-port <port>', 'serve /metrics, /healthz and /readyz; 0 picks a free port', port),
    flag('--http-host <host>', 'the address for that (default: 127.0.0.1)'),
    ...nodeFlags('Node:'),
    ...gridFlags('info'),
    ...serverFlags(),
  ];
  define(program, 'node', "Serve a module's tasks; drain on SIGTERM or Ctrl-C", servingFlags, [
    'rekindle node tasks.ts --server nats://127.0.0.1:4222',
    'rekindle node tasks.ts --executors 2 --concurrency 50 --attr zone=eu --http-port 9464',
  ])
    .argument(...MODULE)
    .action(async (module, flags) => (await import('./commands/node.js')).node(module, flags));

  const devFlags = [
    flag('--nodes <count>', 'how many nodes to start', wholeNumber(1, MOST_NODES)).default(2),
    flag('--nats-port <port>', "the local nats-server's port; 0 picks a free one", port).default(4222),
    flag('--store-dir <folder>', "keep JetStream's data here (default: a folder that is removed at exit)"),
    ...dashboardFlags(),
    ...nodeFlags('Each node:'),
    ...gridFlags('warn'),
  ];
  define(program, 'dev', 'Start NATS, nodes and the dashboard; reload on changes', devFlags, [
    'rekindle dev tasks.ts',
    'rekindle dev tasks.ts --nodes 3 --store-dir .rekindle',
  ])
    .argument(...MODULE)
    .action(async (module, flags) => (await import('./commands/dev.js')).dev(module, flags));

  program.command('dev-child', { hidden: true }).action(async () => (await import('./dev/child.js')).child());
}

function addWatching(program: Command): void {
  program.commandsGroup('See and steer a grid:');
  const nodesFlags = [new Option('--left', 'list the nodes that have left, and how'), ...adminFlags()];
  define(program, 'nodes', 'List the nodes and their load', nodesFlags, [
    'rekindle nodes',
    'rekindle nodes --left',
    "rekindle nodes --json | jq -r '.[].name'",
  ]).action(async (flags) => (await admin()).nodes(flags));

  const tasksFlags = [
    new Option('--state <state>', 'only these: waiting, running, done, done-with-failures, failed, cancelled or lost'),
    new Option('--name <name>', 'only tasks of this name'),
    ...adminFlags(),
  ];
  define(program, 'tasks', 'List waiting, running and finished tasks', tasksFlags, [
    'rekindle tasks',
    'rekindle tasks --state failed --name resize',
  ]).action(async (flags) => (await tasks()).tasks(flags));

  const jobsFlags = [new Option('--state <state>', 'only these').choices(['running', 'failed']), ...oneRunFlags()];
  define(program, 'jobs', "List a task's running jobs, longest first, and its failed ones", jobsFlags, [
    'rekindle jobs tonight',
    'rekindle jobs tonight --state failed --json',
  ])
    .argument(...TASK_ID)
    .action(async (id, flags) => (await tasks()).jobs(id, flags));

  const explainFlags = [
    new Option('--job <index>', "tell of this job's attempts alone").argParser(wholeNumber(0)),
    new Option('--moves', 'tell of each move, and not only their sums'),
    ...oneRunFlags(),
  ];
  define(program, 'explain', 'Tell why a task waits or failed, and why its jobs moved', explainFlags, [
    'rekindle explain tonight',
    'rekindle explain tonight --job 7',
  ])
    .argument(...TASK_ID)
    .action(async (id, flags) => (await tasks()).explain(id, flags));

  define(program, 'cancel', 'Cancel a task, whoever submitted it', adminFlags(), ['rekindle cancel tonight'])
    .argument(...TASK_ID)
    .action(async (id, flags) => (await admin()).cancel(id, flags));

  const drainFlags = [new Option('--wait', 'return only once the node has stopped'), ...adminFlags()];
  define(program, 'drain', 'Have a node finish its running jobs and stop', drainFlags, ['rekindle drain node-1 --wait'])
    .argument('<node>', "the node's name or id")
    .action(async (node, flags) => (await admin()).drain(node, flags));

  define(
    program,
    'dashboard',
    'Serve a live page of the grid',
    [...dashboardFlags(), ...clientFlags()],
    ['rekindle dashboard', 'REKINDLE_DASHBOARD_TOKEN=$(openssl rand -hex 16) rekindle dashboard --host 0.0.0.0'],
  ).action(async (flags) => (await import('./commands/dashboard.js')).dashboard(flags));

  const metricsFlags = [
    flag('--http-port <port>', 'the port to serve on; 0 picks a free one', port).default(9465),
    flag('--http-host <host>', 'the address to serve on (default: 127.0.0.1)'),
    ...clientFlags(),
  ];
  define(program, 'metrics', "Serve the whole grid's metrics to Prometheus, with or without nodes", metricsFlags, [
    'rekindle metrics --http-host 0.0.0.0',
  ]).action(async (flags) => (await import('./commands/metrics.js')).metrics(flags));

  define(program, 'doctor', 'Check the connection, the server and the nodes', adminFlags(), [
    'rekindle doctor --server nats://127.0.0.1:4222',
  ]).action(async (flags) => (await import('./commands/doctor.js')).doctor(flags));
}

/** Commander repeats an unknown flag whole, and `--pasword=…` holds a secret. */
const withoutValue = (message: string): string => message.replace(/(unknown option '--[^=']+)=.*'/, "$1'");

export function createProgram(): Command {
  const program = new Command('rekindle')
    .description('A fault-tolerant compute grid: jobs that fail move to another node.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(inertLines(withoutValue(message))) })
    .showHelpAfterError('See "rekindle --help".')
    .addHelpText('after', examples(['rekindle run tasks.ts squares --input 1000', 'rekindle dev tasks.ts']))
    .addHelpText('after', '\nFlags beat REKINDLE_* environment variables, which beat the --config module.');
  addRunning(program);
  addServing(program);
  addWatching(program);
  return program.commandsGroup('Help:').helpCommand('help [command]', "Show a command's flags and examples");
}
