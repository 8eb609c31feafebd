import type { ComponentChildren } from 'preact';

interface ActionButtonProps {
  isBusy: boolean;
  onPress: () => void;
  /** Asked first. */
  question?: string;
  kind?: 'primary' | 'danger';
  children: ComponentChildren;
}

/** A button that changes something. The second click of a double click does nothing, wherever it lands. */
export function ActionButton({ isBusy, onPress, question, kind, children }: ActionButtonProps) {
  const press = ({ detail: clicks }: MouseEvent) => {
    if (!isBusy && clicks <= 1 && (!question || confirm(question))) onPress();
  };
  // Not `disabled`, which would take the keyboard's focus away.
  return (
    <button type="button" class={kind} aria-disabled={isBusy} onClick={press}>
      {children}
    </button>
  );
}
