import {
  type Grid,
  type GridNode,
  GridTask,
  GridTaskName,
  GridTaskSpis,
  type JobContext,
  type JobInput,
  type JobResult,
  registerType,
} from 'rekindle';
import { fromPromise, setup } from 'xstate';

declare const grid: Grid;

class NoBody extends GridTask {
  split(count: number) {
    return [count];
  }
}
class Sound extends NoBody {
  execute(x: number) {
    return x;
  }
}
await grid.execute(Sound, 1);

// @ts-expect-error the input has the wrong type
await grid.execute(Sound, '1');
// @ts-expect-error the input is missing
grid.submit(Sound);
// @ts-expect-error there is no such option
await grid.execute(Sound, 1, { timeOut: 1 });
// @ts-expect-error an instance is not a task class
await grid.execute(new Sound(), 1);
// @ts-expect-error there is no such event
grid.submit(Sound, 1).on('job.exploded', () => {});
// @ts-expect-error there is no such state
grid.submit(Sound, 1).getSnapshot().matches('sleeping');
// @ts-expect-error the invoked task's input has the wrong type
setup({ actors: { sound: grid.actor(Sound) } }).createMachine({ invoke: { src: 'sound', input: 'one' } });

// @ts-expect-error it has no job body
await grid.execute(NoBody, 1);
// @ts-expect-error it has no job body
grid.submit(NoBody, 1);
// @ts-expect-error it has no job body
grid.actor(NoBody);

class NoSplit extends GridTask {
  execute() {}
}
// @ts-expect-error it has neither split nor map
grid.actor(NoSplit);

class WrongArg extends NoBody {
  execute(_text: string) {}
}
// @ts-expect-error execute does not take what split yields
await grid.execute(WrongArg, 1);

class NarrowArg extends GridTask {
  split() {
    return [1, undefined];
  }
  execute(_x: number) {}
}
// @ts-expect-error execute takes only some of what split yields
await grid.execute(NarrowArg);

class WrongActor extends NoBody {
  actor = fromPromise(async ({ input }: { input: JobInput<string> }) => input.arg);
}
// @ts-expect-error the actor does not take what split yields
await grid.execute(WrongActor, 1);

class BareActorInput extends NoBody {
  actor = fromPromise(async ({ input }: { input: number }) => input * 2);
}
// @ts-expect-error the actor's input is { arg, job }, not the argument itself
await grid.execute(BareActorInput, 1);

class NotLogic extends NoBody {
  actor = async (x: number) => x;
}
// @ts-expect-error a function is not actor logic
await grid.execute(NotLogic, 1);

class NotIterable extends GridTask {
  split(count: number) {
    return count;
  }
  execute(_x: number) {}
}
// @ts-expect-error split returns no iterable
await grid.execute(NotIterable, 1);

class WrongMap extends GridTask {
  map(_: undefined, nodes: readonly GridNode[]) {
    return nodes.map((node) => ({ arg: node.name, node }));
  }
  execute(_x: number) {}
}
// @ts-expect-error execute does not take what map yields
await grid.execute(WrongMap);

class BareMap extends GridTask {
  map() {
    return [1];
  }
  execute(_x: number) {}
}
// @ts-expect-error map must yield { arg, node }
await grid.execute(BareMap);

class WrongReduce extends Sound {
  reduce(_values: string[]) {}
}
// @ts-expect-error reduce does not take what the jobs return
await grid.execute(WrongReduce, 1);

class NoInitial extends Sound {
  fold(sum: number, x: number) {
    return sum + x;
  }
}
// @ts-expect-error fold needs initial
await grid.execute(NoInitial, 1);

class WrongInitial extends NoInitial {
  initial() {
    return '';
  }
}
// @ts-expect-error initial does not give the accumulator
await grid.execute(WrongInitial, 1);

class Counting extends Sound {
  initial() {
    return 0;
  }
}
class WrongFold extends Counting {
  fold(sum: number, text: string) {
    return sum + text.length;
  }
}
// @ts-expect-error fold does not take what the jobs return
await grid.execute(WrongFold, 1);

class AsyncFold extends Counting {
  async fold(sum: number, x: number) {
    return sum + x;
  }
}
// @ts-expect-error fold does not return its accumulator
await grid.execute(AsyncFold, 1);

class WrongFinish extends NoInitial {
  initial() {
    return 0;
  }
  finish(_text: string) {}
}
// @ts-expect-error finish does not take the accumulator
await grid.execute(WrongFinish, 1);

export class WrongAnswer extends Sound {
  // @ts-expect-error result has no such answer
  override result(res: JobResult) {
    return res.error ? 'RETRY' : 'WAIT';
  }
}

export class AsyncAnswer extends Sound {
  // @ts-expect-error result is synchronous
  override async result() {
    return 'WAIT' as const;
  }
}

// @ts-expect-error only a task can be decorated
@GridTaskName('stray')
export class Stray {}

// @ts-expect-error there is no such SPI
GridTaskSpis({ failover: 'never' });

class NeedsRates extends NoBody {
  execute(x: number, job: JobContext<{ rate: number }>) {
    return x * job.shared.rate;
  }
}
// @ts-expect-error it expects shared data and has no shared()
await grid.execute(NeedsRates, 1);

class WrongShared extends NeedsRates {
  shared() {
    return { rate: 'high' };
  }
}
// @ts-expect-error shared() does not fit the JobContext
await grid.execute(WrongShared, 1);

class RightShared extends NeedsRates {
  async shared() {
    return { rate: 2, unused: true };
  }
}
await grid.execute(RightShared, 1);

class WrongActorShared extends NoBody {
  shared() {
    return 1;
  }
  actor = fromPromise(async ({ input }: { input: JobInput<number, string> }) => input.job.shared);
}
// @ts-expect-error shared() does not fit the actor's JobInput
await grid.execute(WrongActorShared, 1);

class Money {
  constructor(readonly cents: number) {}
}
registerType(Money, { name: 'money', encode: ({ cents }) => cents, decode: (cents) => new Money(cents) });
// @ts-expect-error decode does not give an instance
registerType(Money, { name: 'money', encode: ({ cents }) => cents, decode: (cents) => cents });
// @ts-expect-error decode does not take what encode gives
registerType(Money, { name: 'money', encode: ({ cents }) => `${cents}`, decode: (cents: number) => new Money(cents) });

// @ts-expect-error the argument has the wrong type
await grid.call(Sound, '1');
// @ts-expect-error the items have the wrong type
await grid.map(Sound, ['1']);
class SharesInput extends Sound {
  shared(count: number) {
    return count;
  }
}
// @ts-expect-error call() has no input for shared()
await grid.call(SharesInput, 1);
