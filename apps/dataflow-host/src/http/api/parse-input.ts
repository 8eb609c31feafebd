import { describeFailure, type HostSettings } from '@dataflow-host/dataflow';
import { type Json, parseDocument } from '@dataflow-host/pipeline';
import { BadRequestException } from '@nestjs/common';

/** Text that is no JSON gets a 400 that names the place. */
export function parseInput(text: string, { maxDepth }: HostSettings): Json {
  try {
    return parseDocument(text, maxDepth);
  } catch (error) {
    throw new BadRequestException(describeFailure(error));
  }
}
