import 'reflect-metadata';
import type { LoggerService } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { type FastifyBaseLogger, type FastifyInstance, LogController } from 'fastify';
import { LIMITS } from '../../events/limits';
import type { Ledger } from '../ledger/ledger';
import { type Authenticate, authenticator, unauthenticated } from './access';
import { AppModule } from './app.module';
import { sendFailure } from './failure';
import { NDJSON } from './ledger/events.controller';

export interface AppOptions {
  /** An admin token that is good on this node alone. */
  suppliedToken?: string;
  /** One of pino's, or `silent`. */
  logLevel?: string;
}

/** The whole service on an open ledger, ready to listen. Closing it leaves the ledger open. */
export async function createApp(
  ledger: Ledger,
  { suppliedToken, logLevel = 'info' }: AppOptions = {},
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.requestBytes,
    logger: { level: logLevel, stream: process.stderr },
    logController: new LogController({ disableRequestLogging: true }),
  });
  const fastify = adapter.getInstance() as unknown as FastifyInstance;
  const authenticate = authenticator(ledger, suppliedToken);
  fastify.addContentTypeParser([NDJSON, 'application/jsonl'], { parseAs: 'buffer' }, (_request, body, done) =>
    done(null, body),
  );
  requireTokens(fastify, authenticate);
  logRequests(fastify);

  const options = { logger: nestLogger(fastify.log), abortOnError: false };
  const app = await NestFactory.create<NestFastifyApplication>(AppModule.on(ledger, authenticate), adapter, options);
  return app.init();
}

/** Before the body is read, so that a stranger cannot make the server hold one. */
function requireTokens(fastify: FastifyInstance, authenticate: Authenticate): void {
  fastify.decorateRequest('caller');
  fastify.addHook('onRequest', async (request, reply) => {
    if (request.routeOptions.config.open) return;
    request.caller = await authenticate(request.headers.authorization);
    const maySignInLater =
      request.method === 'GET' && request.routeOptions.url === '/graphql' && request.headers.upgrade === 'websocket';
    if (!request.caller && !maySignInLater) return sendFailure(reply, unauthenticated());
  });
}

function logRequests(fastify: FastifyInstance): void {
  fastify.addHook('onResponse', ({ method, routeOptions, caller, log }, { statusCode, elapsedTime }, done) => {
    // The route and not the URL, whose query could hold anything.
    const facts = {
      method,
      route: routeOptions.url,
      status: statusCode,
      ms: Math.round(elapsedTime),
      caller: caller?.name,
    };
    log[statusCode >= 400 ? 'warn' : 'debug'](facts, 'request');
    done();
  });
}

const nestLogger = (log: FastifyBaseLogger): LoggerService => ({
  log: (message: unknown) => log.debug(message),
  warn: (message: unknown) => log.warn(message),
  error: (message: unknown) => log.error(message),
});
