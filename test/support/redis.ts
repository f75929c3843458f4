import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from './free-port';
import { cleanUpLater, scratchFolder } from './scratch';

/** A real Redis on a free loopback port. It saves nothing, so a restart empties it. */
export async function startRedis() {
  const port = await freePort();
  let server: ChildProcess;
  const start = () =>
    new Promise<void>((resolve, reject) => {
      const flags = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '', '--dir', scratchFolder()];
      server = spawn('redis-server', flags, { stdio: ['ignore', 'pipe', 'inherit'] });
      server.on('error', () => reject(new Error('This test needs redis-server on PATH.')));
      server.on('exit', (status) => reject(new Error(`redis-server exited with ${status}.`)));
      server.stdout!.on('data', (part) => String(part).includes('Ready to accept') && resolve());
    });
  const kill = async () => void (server.kill('SIGKILL') && (await once(server, 'exit')));
  await start();
  cleanUpLater(kill);
  return { url: `redis://127.0.0.1:${port}`, start, kill };
}
