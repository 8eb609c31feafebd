import { createRequire, Module } from 'node:module';
import { UsageError } from '@dataflow-host/dataflow';
import * as nestCommon from '@nestjs/common';
import * as nestCore from '@nestjs/core';
import { version } from '../../../../package.json';
import * as library from '../library';
import { resolveFrom } from './resolve-plugin';

/** Their classes are told by identity: a `JsonObject` or a `ModuleRef` of another copy would be a stranger. */
const SHARED = { 'dataflow-host': library, '@nestjs/common': nestCommon, '@nestjs/core': nestCore };

/**
 * Makes the plugin in `file` import the modules that this program runs on, in place of those that are
 * installed beside it. Node.js looks in the cache of `require` first, for `import` too.
 */
export function shareHostModules(plugin: string, file: string): void {
  const require = createRequire(file);
  const manifest = resolveFrom(file, 'dataflow-host/package.json');
  const found = manifest && (require(manifest) as { version: string }).version;
  if (found !== version) {
    throw new UsageError(
      `The plugin ${plugin} must import this very dataflow-host (${version}), but finds ${found ?? 'none'}. ` +
        `Install that version in a folder above the plugin.`,
    );
  }
  for (const [name, exports] of Object.entries(SHARED)) {
    const installed = resolveFrom(file, name);
    if (installed) require.cache[installed] = Object.assign(new Module(installed), { exports, loaded: true });
  }
}
