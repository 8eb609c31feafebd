import { pathToFileURL } from 'node:url';
import { messageOf } from '@dataflow-host/common';
import { UsageError } from '@dataflow-host/dataflow';
import { definitionOf } from '@dataflow-host/pipeline';
import type { DynamicModule, Type } from '@nestjs/common';
import { INJECTABLE_WATERMARK, MODULE_METADATA } from '@nestjs/common/constants';
import { resolvePlugin } from './resolve-plugin';
import { shareHostModules } from './share-host-modules';

/** Imports a plugin, and gives a Nest module that provides its nodes. */
export async function loadPlugin(name: string): Promise<DynamicModule> {
  const file = resolvePlugin(name);
  if (!file)
    throw new UsageError(
      `Cannot find the plugin ${name}: it is no file and no package that is installed here`,
    );
  shareHostModules(name, file);

  const exported = await exportsOf(file).catch((error) => {
    // Node.js can strip types, but it cannot run decorators.
    const hint = /\.[cm]?ts$/.test(file) ? '. Compile TypeScript first, and name the JavaScript file' : '';
    throw new UsageError(`Cannot load the plugin ${name}: ${messageOf(error)}${hint}`, { cause: error });
  });
  // A module says for itself what it provides.
  const imports = exported.filter(isModule);
  if (imports.length > 0) return { module: class PluginModule {}, imports };
  if (!exported.some(isNode))
    throw new UsageError(`The plugin ${name} exports no @PipelineNode class and no Nest module`);
  return { module: class PluginModule {}, providers: exported.filter(isInjectable) };
}

/** What CommonJS exports shows as the members of `default`. */
async function exportsOf(file: string): Promise<unknown[]> {
  const namespace = (await import(/* webpackIgnore: true */ pathToFileURL(file).href)) as Record<
    string,
    unknown
  >;
  const inner = namespace.default;
  const members: unknown[] = inner instanceof Object && !isModule(inner) ? Object.values(inner) : [];
  return [...new Set([...Object.values(namespace), ...members].flat())];
}

function isModule(value: unknown): value is Type | DynamicModule {
  if (typeof value === 'function')
    return [MODULE_METADATA.PROVIDERS, MODULE_METADATA.IMPORTS].some((key) =>
      Reflect.hasMetadata(key, value),
    );
  return typeof (value as Partial<DynamicModule> | undefined)?.module === 'function';
}

function isNode(value: unknown): boolean {
  return typeof value === 'function' && definitionOf(value.prototype) !== undefined;
}

function isInjectable(value: unknown): value is Type {
  return typeof value === 'function' && Reflect.hasOwnMetadata(INJECTABLE_WATERMARK, value);
}
