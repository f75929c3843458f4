import { isRemote } from '../../src/log/open-log';
import { freePort } from '../support/free-port';
import { closingOpener, failureOf } from './chunks';

const open = closingOpener();
let host: string;
beforeAll(async () => {
  host = `127.0.0.1:${await freePort()}`;
});

it('tells a connection string from a folder', () => {
  expect(['postgresql://h/db', 'esdb+discover://h', '.drawledger', 'C:\\runs', '/a/b://c'].map(isRemote)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

it.each([
  'postgres://ann:hunter2@HOST/lab',
  'postgresql://HOST/lab?user=ann&password=hunter2',
  'esdb://ann:hunter2@HOST?tls=false',
  'kurrentdb://ann:hunter2@HOST',
  'esdb://ann:hunter2@HOST,HOST?tls=false&maxDiscoverAttempts=1',
])('names the server and not the password when nothing listens at %s', async (location) => {
  const { code, message } = await failureOf(open(location.replaceAll('HOST', host)));

  expect(code).toBe('unavailable');
  expect(message).toContain(host);
  expect(message).toMatch(/ECONNREFUSED|Failed to discover/);
  expect(message).not.toContain('hunter2');
});

it.each([
  ['mysql://ann:hunter2@HOST/lab', 'not mysql://'],
  ['postgres://ann:pa/hunter2@HOST/lab', '%2F'],
  ['postgres://ann:pa#hunter2@HOST/lab', '%23'],
  ['esdb://ann:pa@hunter2@HOST', '%40'],
  ['esdb://ann:hunter2%@HOST', 'not valid'],
  ['esdb://ann:hunter2@HOST?tsl=false', 'Remove "tsl"'],
  ['esdb://ann:hunter2@HOST?nodePreference=follower', 'Remove "nodePreference"'],
  ['esdb://ann:hunter2@HOST?tlsVerifyCert=false', 'Remove "tlsVerifyCert"'],
  ['esdb://ann:hunter2@HOST?tls=no', 'true or false'],
  ['esdb://ann:hunter2@HOST?tlsCAFile=missing.crt', 'certificate file'],
  ['esdb://ann:hunter2@HOST?ledger=a-b', 'letters, digits'],
])('says what is wrong with %s', async (location, cause) => {
  const { code, message } = await failureOf(open(location.replace('HOST', host)));

  expect(code).toBe('usage');
  expect(message).toContain(cause);
  expect(message).not.toContain('hunter2');
});
