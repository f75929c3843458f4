import type { Command } from 'commander';

export function addHubCommands(_program: Command): void {}
