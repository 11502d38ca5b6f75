import type { AnyActorLogic, InputFrom, OutputFrom } from 'xstate';
import type { GridTask } from './grid-task.js';
import type { GridNode } from './job-result.js';

export type TaskClass = new () => GridTask;

/** What `map` yields. */
export interface MappedJob<TArg> {
  readonly arg: TArg;
  readonly node: GridNode;
}

type Yielded<TSource> =
  Awaited<TSource> extends AsyncIterable<infer TItem>
    ? TItem
    : Awaited<TSource> extends Iterable<infer TItem>
      ? TItem
      : never;

type Source<TTask> = TTask extends { split: infer TSplit } ? TSplit : TTask extends { map: infer TMap } ? TMap : never;

type YieldedArg<TTask> = TTask extends { split(...args: never[]): infer TArgs }
  ? Yielded<TArgs>
  : TTask extends { map(...args: never[]): infer TJobs }
    ? Yielded<TJobs> extends infer TJob
      ? TJob extends { arg: infer TArg }
        ? TArg
        : never
      : never
    : never;

type AcceptedArg<TTask> = TTask extends { execute(arg: infer TArg, ...rest: never[]): unknown }
  ? TArg
  : TTask extends { actor: infer TLogic extends AnyActorLogic }
    ? InputFrom<TLogic> extends { arg: infer TArg }
      ? TArg
      : unknown
    : never;

type Value<TTask> = TTask extends { execute(...args: never[]): infer TValue }
  ? Awaited<TValue>
  : TTask extends { actor: infer TLogic extends AnyActorLogic }
    ? OutputFrom<TLogic>
    : never;

type Output<TTask> = TTask extends { reduce(...args: never[]): infer TOutput }
  ? Awaited<TOutput>
  : TTask extends { finish(...args: never[]): infer TOutput }
    ? Awaited<TOutput>
    : TTask extends { fold(...args: never[]): infer TAccumulator }
      ? TAccumulator
      : Value<TTask>[];

type FirstParameter<TMethod> = TMethod extends (input: infer TInput, ...rest: never[]) => unknown ? TInput : never;

export type TaskInput<TTask extends TaskClass> = FirstParameter<Source<InstanceType<TTask>>>;
export type TaskOutput<TTask extends TaskClass> = Output<InstanceType<TTask>>;
export type JobArg<TTask extends TaskClass> = AcceptedArg<InstanceType<TTask>>;
/** The type of `failures[].arg`: what the job body takes or, if it does not say, what the task yields. */
export type FailedArg<TTask extends TaskClass> =
  unknown extends JobArg<TTask> ? YieldedArg<InstanceType<TTask>> : JobArg<TTask>;
export type JobValue<TTask extends TaskClass> = Value<InstanceType<TTask>>;

type InputThen<TInput, TOptions> = undefined extends TInput
  ? [input?: TInput, options?: TOptions]
  : [input: TInput, options?: TOptions];

/** The input, which is optional if `split` can do without it, and then the options. */
export type TaskArguments<TTask extends TaskClass, TOptions> = InputThen<TaskInput<TTask>, TOptions>;
export type JobArguments<TTask extends TaskClass, TOptions> = InputThen<JobArg<TTask>, TOptions>;

/** No class has this member, so the compiler prints its text. */
interface Mistake<TText extends string> {
  readonly 'This task cannot run': TText;
}

type BodyCheck<TTask> = TTask extends { execute: unknown }
  ? unknown
  : TTask extends { actor: infer TLogic extends AnyActorLogic }
    ? { arg: never; job: never } extends InputFrom<TLogic>
      ? unknown
      : Mistake<'the input of its actor must be { arg, job }'>
    : Mistake<'give it execute(arg) or an actor'>;

type Items<TItem> = Iterable<TItem> | AsyncIterable<TItem> | PromiseLike<Iterable<TItem> | AsyncIterable<TItem>>;

type FoldCheck<TTask, TAccumulator, TFolded> = [TFolded] extends [TAccumulator]
  ? TTask extends { finish(acc: infer TLast, ...rest: never[]): unknown }
    ? [TFolded] extends [TLast]
      ? unknown
      : Mistake<'finish does not accept the accumulator'>
    : unknown
  : Mistake<'fold must return its accumulator, and not a promise'>;

type SourceCheck<TTask> = [Source<TTask>] extends [never]
  ? Mistake<'give it split(input) or map(input, nodes)'>
  : TTask extends { split(...args: never[]): Items<unknown> } | { map(...args: never[]): Items<MappedJob<unknown>> }
    ? [YieldedArg<TTask>] extends [AcceptedArg<TTask>]
      ? unknown
      : Mistake<'its job body does not accept what split or map yields'>
    : Mistake<'split must yield arguments, or map must yield { arg, node }'>;

type ReducerCheck<TTask> = TTask extends { reduce(values: infer TValues, ...rest: never[]): unknown }
  ? Value<TTask>[] extends TValues
    ? unknown
    : Mistake<'reduce does not accept the values that its jobs return'>
  : TTask extends { fold(acc: infer TAccumulator, value: infer TValue, ...rest: never[]): infer TFolded }
    ? TTask extends { initial(...args: never[]): TAccumulator }
      ? [Value<TTask>] extends [TValue]
        ? FoldCheck<TTask, TAccumulator, TFolded>
        : Mistake<'fold does not accept the values that its jobs return'>
      : Mistake<'fold needs an initial() that returns its accumulator'>
    : unknown;

/** The type that the job body gives `job.shared`. */
type ExpectedShared<TTask> = TTask extends { execute(arg: never, job: infer TJob, ...rest: never[]): unknown }
  ? SharedOf<TJob>
  : TTask extends { actor: infer TLogic extends AnyActorLogic }
    ? InputFrom<TLogic> extends { job: infer TJob }
      ? SharedOf<TJob>
      : unknown
    : unknown;

type SharedOf<TJob> = NonNullable<TJob> extends { shared: infer TShared } ? TShared : unknown;

type SharedCheck<TTask> = TTask extends { shared(...args: never[]): infer TShared }
  ? [Awaited<TShared>] extends [ExpectedShared<TTask>]
    ? unknown
    : Mistake<'its JobContext does not accept what shared() returns'>
  : undefined extends ExpectedShared<TTask>
    ? unknown
    : Mistake<'its JobContext expects shared data, so give it shared(input)'>;

type NoInputCheck<TTask> = TTask extends { shared: infer TShared }
  ? TShared extends () => unknown
    ? unknown
    : Mistake<'its shared() takes an input, which only execute() and submit() have'>
  : unknown;

/** `unknown` if the task's job body can run without the rest of the task. */
export type Invocable<TTask extends TaskClass> = BodyCheck<InstanceType<TTask>> &
  SharedCheck<InstanceType<TTask>> &
  NoInputCheck<InstanceType<TTask>>;

/** `unknown` if the task has a job body that fits its shared data and its reducer. */
export type Broadcastable<TTask extends TaskClass> = BodyCheck<InstanceType<TTask>> &
  SharedCheck<InstanceType<TTask>> &
  ReducerCheck<InstanceType<TTask>>;

/** `unknown` if all of the task's members fit together. */
export type Runnable<TTask extends TaskClass> = Broadcastable<TTask> & SourceCheck<InstanceType<TTask>>;
