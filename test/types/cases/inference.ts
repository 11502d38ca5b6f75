import {
  type Grid,
  type GridNode,
  GridTask,
  GridTaskName,
  GridTaskSpis,
  type JobContext,
  type JobFailure,
  type JobInput,
  type JobResult,
  JobResultPolicy,
  type TaskHandle,
  type TaskInput,
  type TaskOutput,
} from 'rekindle';
import { fromPromise, setup, toPromise, waitFor } from 'xstate';
import { typeOf } from './exactly.js';

declare const grid: Grid;

@GridTaskName('lengths')
@GridTaskSpis({ failoverSpi: 'never' })
export class Lengths extends GridTask {
  *split(text: string) {
    yield* text.split(' ');
  }
  async execute(word: string, job: JobContext) {
    return word.length + job.attempt;
  }
}
typeOf(await grid.execute(Lengths, 'a b')).is<number[]>();
declare const input: TaskInput<typeof Lengths>;
typeOf(input).is<string>();

class Reduced extends Lengths {
  async reduce(values: readonly number[], failures: readonly JobFailure<string>[]) {
    return { values: values.length, failures: failures.length };
  }
}
typeOf(await grid.execute(Reduced, 'a', { timeout: 1 })).is<{ values: number; failures: number }>();

class Folded extends Lengths {
  initial() {
    return new Set<number>();
  }
  fold(seen: Set<number>, length: number) {
    return seen.add(length);
  }
}
typeOf(await grid.execute(Folded, 'a')).is<Set<number>>();

class Finished extends Folded {
  async finish(seen: Set<number>) {
    return seen.size > 1;
  }
}
typeOf(await grid.execute(Finished, 'a')).is<boolean>();

class Collected extends Lengths {
  initial() {
    return [];
  }
  fold(all: number[], length: number) {
    return [...all, length];
  }
}
typeOf(await grid.execute(Collected, 'a')).is<number[]>();

class Streamed extends GridTask {
  async *split() {
    yield new Date();
  }
  execute(date: Date) {
    return date.toISOString();
  }
}
typeOf(await grid.execute(Streamed)).is<string[]>();

class Listed extends GridTask {
  async split(limit = 10) {
    return [limit];
  }
  execute() {
    return null;
  }
}
typeOf(await grid.execute(Listed)).is<null[]>();
await grid.execute(Listed, 5);

class Mapped extends GridTask {
  map(seed: bigint, nodes: readonly GridNode[]) {
    return nodes.map((node) => ({ arg: seed, node }));
  }
  execute = (seed: bigint) => seed * 2n;
}
typeOf(await grid.execute(Mapped, 1n)).is<bigint[]>();

class Promised extends GridTask {
  split(count: number) {
    return Array(count).keys();
  }
  actor = fromPromise(async ({ input }: { input: JobInput<number> }) => `${input.arg} ${input.job.id}`);
}
typeOf(await grid.execute(Promised, 1)).is<string[]>();

class Charted extends GridTask {
  split(urls: string[]) {
    return urls;
  }
  actor = setup({
    types: { input: {} as JobInput<string>, context: {} as { url: string }, output: {} as URL },
  }).createMachine({
    context: ({ input }) => ({ url: input.arg }),
    initial: 'done',
    states: { done: { type: 'final' } },
    output: ({ context }) => new URL(context.url),
  });
}
typeOf(await grid.execute(Charted, [])).is<URL[]>();

abstract class OverItems<TItem> extends GridTask {
  split(items: TItem[]) {
    return items;
  }
  abstract execute(item: TItem): unknown;
}
class Negated extends OverItems<boolean> {
  execute(flag: boolean) {
    return !flag;
  }
}
typeOf(await grid.execute(Negated, [true])).is<boolean[]>();
typeOf(await grid.execute(GridTaskSpis({ failoverSpi: 'always' })(Negated), [true])).is<boolean[]>();

class Judged extends Lengths {
  override result(res: JobResult<string, number>, received: readonly JobResult<string, number>[]) {
    if (res.error) return res.cause === 'exception' ? 'FAILOVER' : super.result(res);
    typeOf(res.value).is<number>();
    return received.length > 2 ? JobResultPolicy.REDUCE : 'WAIT';
  }
}
class Terse extends Lengths {
  override result(res: JobResult) {
    if (res.cause) return 'SKIP';
  }
}
class Constant extends Lengths {
  override result(): JobResultPolicy {
    return 'REDUCE';
  }
}
typeOf(await grid.execute(Judged, '')).is<number[]>();
typeOf(await grid.execute(Terse, '')).is<number[]>();
typeOf(await grid.execute(Constant, '')).is<number[]>();

const task = grid.submit(Finished, 'a');
typeOf(await task.result).is<boolean>();
typeOf(await toPromise(task)).is<boolean>();
typeOf(task.getSnapshot().output).is<boolean | undefined>();
await waitFor(task, (snapshot) => snapshot.matches('running') && snapshot.context.progress.completed > 0);
task.on('job.moved', ({ to }) => typeOf(to.name).is<string>());
for await (const { value } of task.results()) typeOf(value).is<number>();

setup({ actors: { count: grid.actor(Finished) } }).createMachine({
  invoke: { src: 'count', input: 'a b', onDone: { actions: ({ event }) => typeOf(event.output).is<boolean>() } },
});

typeOf(grid.submit(Lengths, 'a').failures[0]!.arg).is<string>();
for (const attached of [
  await grid.attach('id', Folded),
  await grid.attach<typeof Folded>('id'),
  await grid.retry('id', Folded),
  await grid.retry<typeof Folded>('id'),
]) {
  typeOf(await attached.result).is<TaskOutput<typeof Folded>>();
  typeOf(attached.failures[0]!.arg).is<string>();
}
typeOf(await (await grid.attach<number>('id')).result).is<number>();
typeOf(await (await grid.attach('id')).result).is<unknown>();
typeOf(await (await grid.retry<number>('id')).result).is<number>();
typeOf(await (await grid.retry('id')).result).is<unknown>();
for (const status of [await grid.status('id', Folded), await grid.status<typeof Folded>('id')]) {
  typeOf(status.output).is<TaskOutput<typeof Folded> | undefined>();
  typeOf(status.failures[0]!.arg).is<string>();
}
typeOf((await grid.status<number>('id')).output).is<number | undefined>();
typeOf((await grid.status('id')).output).is<unknown>();
const untyped: TaskHandle<number[], number> = grid.submit(Lengths, 'a');
typeOf(untyped.failures[0]!.arg).is<unknown>();

class Doubled extends GridTask {
  async execute(x: number) {
    return x * 2;
  }
}
typeOf(await grid.call(Doubled, 1)).is<number>();
typeOf(await grid.map(Doubled, new Set([1]), { timeout: 1 })).is<number[]>();
typeOf(await grid.map(Doubled, [1], { partialResults: true })).is<(number | undefined)[]>();
typeOf(await grid.map(Reduced, ['a'])).is<number[]>();
