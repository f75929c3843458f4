import { BaseEvent, OneOf, Sha256, StreamId } from './fields';
import { ROLES, type Role } from './roles';

export class TokenIssued extends BaseEvent {
  declare type: 'token.issued';
  @StreamId('Recorded as the sender of whatever the token appends.') name!: string;
  @OneOf('What it may do.', ROLES) role!: Role;
  @Sha256('The hash of the token.') sha256!: string;
}

export class TokenRevoked extends BaseEvent {
  declare type: 'token.revoked';
  @Sha256('The hash of the token.') sha256!: string;
}
