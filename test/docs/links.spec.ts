import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { files as packaged } from '../../package.json';
import { PROJECT_ROOT } from '../support';

const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(PROJECT_ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const proseOf = (file) => readFileSync(file, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');

const anchorsOf = (file) =>
  [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function linksOf(page) {
  const from = join(PROJECT_ROOT, page);
  const prose = proseOf(from).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([text, path, anchor]) => ({
    text,
    file: path ? join(dirname(from), path) : from,
    anchor,
  }));
}

it.each(pages)('every link of %s leads somewhere', (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ text }) => text)).toEqual([]);
});

it.each(pages)('every link of %s works in the installed package too', (page) => {
  const shipped = ['LICENSE', 'README.md', ...packaged];
  const targets = linksOf(page).map(({ file }) => relative(PROJECT_ROOT, file));
  expect(targets.filter((path) => !shipped.some((top) => `${path}/`.startsWith(`${top}/`)))).toEqual([]);
});
