import type { ComponentChildren } from 'preact';

interface EntryProps {
  when: string;
  title: string;
  note?: string;
  isOpen: boolean;
  onToggle: () => void;
  action?: ComponentChildren;
  children: ComponentChildren;
}

/** A row of a list that opens to show its details. */
export function Entry({ when, title, note, isOpen, onToggle, action, children }: EntryProps) {
  return (
    <li class="entry">
      <div class="entry-row">
        <button class="entry-head" aria-expanded={isOpen} onClick={onToggle}>
          <span class="hint">{when}</span>
          <span class="entry-title">{title}</span>
          <span class="hint entry-note">{note}</span>
        </button>
        {action}
      </div>
      {isOpen && <div class="entry-body">{children}</div>}
    </li>
  );
}
