import { messageOf } from '@dataflow-host/common';
import { type NodeVisit } from '@dataflow-host/pipeline';
import { abbreviate, changesBetween } from '../text/json-changes';
import { printable } from '../text/wording';

const MOST_CHANGES = 20;

/** What one node changed, indented by its depth. */
export function describeVisit({ node, before, after, error }: NodeVisit): string {
  const lines: string[] = [];
  for (const change of changesBetween(before, after)) {
    if (lines.length === MOST_CHANGES) {
      lines.push('… and more');
      break;
    }
    const path = printable(change.path);
    if (change.before === undefined) lines.push(`+ ${path} = ${abbreviate(change.after!)}`);
    else if (change.after === undefined) lines.push(`- ${path}`);
    else lines.push(`~ ${path}: ${abbreviate(change.before)} → ${abbreviate(change.after)}`);
  }
  if (error) lines.push(`failed: ${printable(messageOf(error))}`);
  const indent = '  '.repeat(node.id.split('.').length - 1);
  const head = `${indent}${node.id} ${printable(node.label)}, line ${node.place.line}${lines.length ? '' : ': no change'}`;
  return [head, ...lines.map((line) => `${indent}    ${line}`)].join('\n');
}
