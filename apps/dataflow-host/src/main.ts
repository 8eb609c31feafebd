import 'reflect-metadata';
import { runCommandLine } from './cli/program';

void runCommandLine(process.argv);
