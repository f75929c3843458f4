import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, Logger } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ErrorWithProps } from 'mercurius';
import { type ErrorCode, isLedgerError, messageOf } from '../../events/errors';
import { LIMITS, MEBIBYTE } from '../../events/limits';
import { maskSecrets } from '../../events/secrets';
import { AccessError } from './access';

const STATUSES: Record<ErrorCode | AccessError['code'], number> = {
  usage: 400,
  malformed: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  refused: 422,
  corrupt: 500,
  unavailable: 503,
};

export interface Failure {
  status: number;
  code: string;
  message: string;
}

export const REQUEST_TOO_LARGE = `A request may be at most ${LIMITS.requestBytes / MEBIBYTE} MiB. Send it in parts.`;

/** What a client is told. Anything unexpected goes to the server's log instead. */
export function failureOf(error: unknown): Failure {
  if (isLedgerError(error) || error instanceof AccessError) {
    return { status: STATUSES[error.code], code: error.code, message: maskSecrets(error.message) };
  }
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 413) return { status, code: 'too_large', message: REQUEST_TOO_LARGE };
  if (status && status < 500) {
    return { status, code: status === 404 ? 'not_found' : 'usage', message: maskSecrets(messageOf(error)) };
  }
  Logger.error(maskSecrets((error as Error).stack ?? messageOf(error)));
  return { status: 500, code: 'internal', message: 'The server failed. Its log has the cause.' };
}

export function sendFailure(reply: FastifyReply, error: unknown): FastifyReply {
  const { status, code, message } = failureOf(error);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  return reply.status(status).send({ code, message });
}

@Catch()
export class FailureFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    if (host.getType() === 'http') return void sendFailure(host.switchToHttp().getResponse(), error);
    const { code, message } = failureOf(error);
    throw new ErrorWithProps(message, { code });
  }
}
