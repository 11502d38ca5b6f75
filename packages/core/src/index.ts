export * from './connection.js';
export * from './environment.js';
export * from './errors.js';
export * from './job-result.js';
