import type { ComponentChildren } from 'preact';
import { number } from './format';

interface TableProps {
  label: string;
  /** The headings of the columns of text, and then of those of numbers. */
  texts: readonly string[];
  numbers?: readonly string[];
  children: ComponentChildren;
}

export function Table({ label, texts, numbers = [], children }: TableProps) {
  return (
    <div class="table" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {texts.map((name) => (
              <th>{name}</th>
            ))}
            {numbers.map((name) => (
              <th class="number">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function NumberCell({ value, isBad }: { value: number | string | undefined; isBad?: boolean }) {
  return (
    <td class={isBad && value ? 'number bad toned' : 'number'}>
      {typeof value === 'number' ? number(value) : value}
    </td>
  );
}
