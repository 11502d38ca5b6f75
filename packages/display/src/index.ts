export * from './format.js';
export * from './rate-meter.js';
export * from './story.js';
export * from './words.js';
