// Loaded into a measured process, which then reports on descriptor 3 as it exits.
const { readFileSync, writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

// On Linux, maxRSS starts from the size of the parent process.
const peakKilobytes = () =>
  process.platform === 'linux'
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1])
    : process.resourceUsage().maxRSS;

if (isMainThread) {
  process.execArgv = [];
  process.on('exit', () => {
    const { user, system } = process.cpuUsage();
    writeSync(3, JSON.stringify({ peakMb: peakKilobytes() / 1024, cpuMs: (user + system) / 1000 }));
  });
}
