import { Command } from 'commander';
import { addSidecarCommands } from './sidecar.commands';

const program = new Command('sidecar.js');
addSidecarCommands(program);
program.parse();
