import type { Command } from 'commander';

export function addSidecarCommands(_program: Command): void {}
