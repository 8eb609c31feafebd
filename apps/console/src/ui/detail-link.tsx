import type { JSX } from 'preact';
import { linkTo, reveal, type Route } from './route';

/** A link to something that shows further down the page, perhaps off the screen. */
export function DetailLink({
  to,
  ...attributes
}: { to: Route } & Omit<JSX.IntrinsicElements['a'], 'href' | 'role'>) {
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    reveal(to);
  };
  return <a {...attributes} href={linkTo(to)} onClick={follow} />;
}
