import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { PROJECT_ROOT } from '../support';

const LIBS = ['dataflow', 'event-hub', 'masstransit', 'nodes', 'octomesh', 'pipeline'];

/** For each folder directly under `root`, the others that it imports from, types included. */
function importsBetweenFolders(root: string): Map<string, Set<string>> {
  const folders = readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const graph = new Map(folders.map(({ name }) => [name, new Set<string>()]));
  for (const [folder, imported] of graph) {
    for (const name of readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })) {
      if (!/(?<!spec)\.tsx?$/.test(name)) continue;
      const file = join(root, folder, name);
      for (const [, path] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']*)'/g)) {
        const [target] = relative(root, join(dirname(file), path)).split(sep);
        if (target !== folder && graph.has(target)) imported.add(target);
      }
    }
  }
  return graph;
}

function cycleIn(
  graph: Map<string, Set<string>>,
  folders = [...graph.keys()],
  way: string[] = [],
): string | undefined {
  for (const folder of folders) {
    if (way.includes(folder)) return [...way.slice(way.indexOf(folder)), folder].join(' → ');
    const cycle = cycleIn(graph, [...graph.get(folder)!], [...way, folder]);
    if (cycle) return cycle;
  }
}

it.each(['apps/dataflow-host', 'apps/console', ...LIBS.map((lib) => `libs/${lib}`)])(
  'has no cycle between the folders of %s',
  (project) => {
    expect(cycleIn(importsBetweenFolders(join(PROJECT_ROOT, project, 'src')))).toBeUndefined();
  },
);
