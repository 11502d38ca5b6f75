// Stands in for a headless browser and for ffmpeg: node stub-tool.mjs render|encode <input file> <output file>
import { readFileSync, writeFileSync } from 'node:fs';

const ENCODED_BYTES = 2 * 2 ** 20;
const [stage, input = '', output = ''] = process.argv.slice(2);
const source = readFileSync(input, 'utf8');
writeFileSync(output, stage === 'render' ? `frames of ${source}\n` : Buffer.alloc(ENCODED_BYTES, source));
