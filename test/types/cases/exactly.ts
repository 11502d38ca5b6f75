type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(value).is<T>()` compiles only if the value's type is exactly `T`, so `any` does not pass. */
export declare function typeOf<TActual>(value: TActual): {
  is<TExpected>(...mismatch: Same<TActual, TExpected> extends true ? [] : [actual: TActual, never]): void;
};

// @ts-expect-error any is not number
typeOf(JSON.parse('1')).is<number>();
