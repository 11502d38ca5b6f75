// Preloaded with --import, this sets a process's clock ahead by SKEW_MS.
const skew = Number(process.env.SKEW_MS);
const { now } = Date;
Date.now = () => now() + skew;
Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + skew });
