export const MASK = '[masked]';

const KEY_PATTERNS: RegExp[] = [
  /\bsk-[\w-]{16,}/, // Anthropic, OpenAI
  /\b(?:hf|rpa|gh[pousr])_[A-Za-z0-9]{16,}/, // Hugging Face, RunPod, GitHub
  /\b(?:dlt|github_pat)_[\w-]{16,}/, // this ledger's own tokens, GitHub
  /\b(?:AIza|ya29\.)[\w-]{20,}/, // Google
  /\bAKIA[A-Z0-9]{16}\b/, // AWS
  /(?<=\b[Bb]earer )[\w.~+/=-]{8,}/,
  /(?<=:\/\/[^\s:/@]{0,128}:)[^\s/@]{1,256}(?=@)/, // the password in a URL
];
const ANY_KEY = new RegExp(KEY_PATTERNS.map((pattern) => pattern.source).join('|'), 'g');

// Not a bare `_token` suffix: training recipes hold `pad_token` and `eos_token`.
const SECRET_NAME = /(?:api[_-]?key|password|secret|authorization|(?:access|auth|api|hub|hf|drawledger)[_-]?token)$/i;

export const maskSecrets = (text: string): string => text.replace(ANY_KEY, MASK);

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);
