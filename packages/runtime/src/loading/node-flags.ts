/** The flags that decide which code an import gives. Others, such as `--inspect`, belong to one process. */
const LOADING_FLAG =
  /^(-[Cr]|--(conditions|import|require|loader|(no-)?(preserve-symlinks|enable-source-maps|addons|global-search-paths|strip-types|require-module)|(harmony|js)-.*|(no-)?experimental-(?!test-|permission|policy|sea-|.*inspect|.*config-file).*))$/;
const TAKES_VALUE =
  /^(-[Cer]|--(conditions|import|require|eval|(experimental-)?loader|experimental-(default-type|specifier-resolution)))$/;

interface Flag {
  readonly name: string;
  readonly value: string | undefined;
}

function parse(args: readonly string[]): Flag[] {
  const flags: Flag[] = [];
  for (let at = 0; at < args.length; at++) {
    const [, spelled = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(args[at] as string) ?? [];
    const name = spelled.replaceAll('_', '-');
    flags.push({ name, value: value ?? (TAKES_VALUE.test(name) ? args[++at] : undefined) });
  }
  return flags;
}

/** Those of a process's `execArgv` that its executors need in order to load the same code. */
export function loadingFlagsIn(args: readonly string[]): string[] {
  return parse(args)
    .filter(({ name }) => LOADING_FLAG.test(name))
    .flatMap(({ name, value }) =>
      value === undefined ? [name] : name.startsWith('--') ? [`${name}=${value}`] : [name, value],
    );
}

export function conditionsIn(args: readonly string[]): string[] {
  return parse(args).flatMap(({ name, value }) => (value && (name === '-C' || name === '--conditions') ? [value] : []));
}
