export { type ErrorCode, isLedgerError, LedgerError } from '../../events/errors';
export type { LedgerEvent } from '../../events/vocabulary';
export type { Rate } from '../../projections/read/rate';
export { type AppendReport, type ClientOptions, LedgerClient, type LineNote } from './ledger.client';
