import {
  coordinatorMachine,
  executorMachine,
  jobMachine,
  nodeMachine,
  ownershipMachine,
  peerMachine,
  taskMachine,
} from 'rekindle';
import { expect, test } from 'vitest';
import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

function guardName(guard: any): string {
  return typeof guard === 'string' ? guard : guard.guards.map(guardName).join(' and ');
}

function label({ eventType, guard }: AnyTransitionDefinition): string {
  const trigger = eventType
    .replace(/^xstate\.after\.(\w+).*/, 'after $1')
    .replace(/^xstate\.done\.actor\.(\w+)/, '$1 answers')
    .replace(/^xstate\.error\.actor\.(\w+)/, '$1 throws');
  return [trigger, guard && `[${guardName(guard)}]`].filter(Boolean).join(' ') || 'otherwise';
}

function moves(state: AnyStateNode) {
  const all = [...[...state.transitions.values()].flat(), ...(state.always ?? [])];
  return all.flatMap((move) => (move.target ?? []).map((target) => ({ to: target.key, on: label(move) })));
}

function section(title: string, intro: string, { root }: AnyStateMachine): string {
  const states = Object.values(root.states);
  const arrows = states.flatMap((state) => [
    ...[...new Set(moves(state).map(({ to }) => to))].map(
      (target) =>
        `  ${state.key} --> ${target}: ${moves(state)
          .flatMap(({ to, on }) => (to === target ? on : []))
          .join(', ')}`,
    ),
    ...(state.type === 'final' ? [`  ${state.key} --> [*]`] : []),
  ]);
  const anywhere = moves(root).map(({ to, on }) => `\`${on}\` leads to \`${to}\``);
  const described = states.filter(({ description }) => description);
  return [
    `## ${title}`,
    intro,
    ['```mermaid', 'stateDiagram-v2', `  [*] --> ${String(root.config.initial)}`, ...arrows, '```'].join('\n'),
    ...(anywhere.length > 0 ? [`Until it has ended, from any state: ${anywhere.join('; ')}.`] : []),
    [
      '| State | Meaning |',
      '|---|---|',
      ...described.map(({ key, description }) => `| \`${key}\` | ${description} |`),
    ].join('\n'),
  ].join('\n\n');
}

test('the statechart diagrams are those of the machines', async () => {
  const page = [
    '# Statecharts',
    'These diagrams are generated from the machines that run the grid, which `rekindle` exports. ' +
      'After changing one, run `npm test -- test/docs --update`.',
    section('Job', '`jobMachine` runs on the origin. `failingOver` invokes the failover policy.', jobMachine),
    section('Task', '`taskMachine` is the actor that `grid.submit` returns.', taskMachine),
    section('Node', "`nodeMachine` is a node's own life.", nodeMachine),
    section('Executor', "`executorMachine` is an executor's life, as its node sees it.", executorMachine),
    section('Coordinator', "`coordinatorMachine` is a coordinator's life, as its node sees it.", coordinatorMachine),
    section('Ownership', "`ownershipMachine` is one process's time as a durable task's owner.", ownershipMachine),
    section('Peer', '`peerMachine` is what one process believes about another.', peerMachine),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/statecharts.md');
});
