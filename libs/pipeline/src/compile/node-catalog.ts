import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { NodeOptions } from '../options/common-options';
import { definitionOf, type NodeDefinition, type NodeProvider } from './node.decorator';

export interface CatalogEntry {
  readonly definition: NodeDefinition;
  readonly provider: NodeProvider<NodeOptions, unknown>;
  /** The name of the module that provides the node. */
  readonly module?: string;
}

/** Every provider in the application that is marked as a node. */
@Injectable()
export class NodeCatalog {
  private found?: Map<string, CatalogEntry>;

  constructor(private readonly discovery: DiscoveryService) {}

  /** By type. Looked up on first use, when all providers exist. */
  get entries(): ReadonlyMap<string, CatalogEntry> {
    return (this.found ??= this.discover());
  }

  private discover(): Map<string, CatalogEntry> {
    const entries = new Map<string, CatalogEntry>();
    for (const wrapper of this.discovery.getProviders()) {
      const provider = wrapper.instance as CatalogEntry['provider'];
      const definition = definitionOf(provider);
      if (!definition) continue;
      const rival = entries.get(definition.type)?.provider.constructor;
      if (rival && rival !== provider.constructor) {
        throw new Error(
          `Both ${rival.name} and ${provider.constructor.name} are the node ${definition.type}`,
        );
      }
      entries.set(definition.type, { definition, provider, module: wrapper.host?.name });
    }
    return entries;
  }
}
