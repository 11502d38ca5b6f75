// A worker thread does not inherit the TypeScript loader.
import { tsImport } from 'tsx/esm/api';

export default (await tsImport('../work.ts', import.meta.url)).work;
