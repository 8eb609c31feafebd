import { randomBytes } from 'node:crypto';
import { GraphQLError } from 'graphql';
import type { Model } from './farm-model';

const capital = (name) => name[0].toUpperCase() + name.slice(1);
const small = (name) => name[0].toLowerCase() + name.slice(1);
const refuse = (code, message): never => {
  throw new GraphQLError(code === 'ASSET1004' ? 'The model forbids this' : message, {
    extensions: { code, OctoDetails: code === 'ASSET1004' ? [{ message }] : undefined },
  });
};

const OPERATORS = {
  EQUALS: (value, wanted) => value === wanted,
  NOT_EQUALS: (value, wanted) => value !== wanted,
  LESS_THAN: (value, wanted) => value !== null && value < wanted,
  LESS_EQUAL_THAN: (value, wanted) => value !== null && value <= wanted,
  GREATER_THAN: (value, wanted) => value !== null && value > wanted,
  GREATER_EQUAL_THAN: (value, wanted) => value !== null && value >= wanted,
  IN: (value, wanted) =>
    (typeof wanted === 'string' ? wanted.split(',') : wanted)?.includes?.(value) ?? false,
  NOT_IN: (value, wanted) => !OPERATORS.IN(value, wanted),
  LIKE: (value, wanted) => value !== null && new RegExp(wanted.replaceAll('*', '.*'), 'i').test(value),
  MATCH_REG_EX: (value, wanted) => value !== null && new RegExp(wanted).test(value),
  ANY_EQ: (value, wanted) => value?.includes(wanted) ?? false,
};

/**
 * The stand-in's data and resolvers, with the real service's awkward ways: it picks ids, takes one type for each
 * call, ignores unknown names, promises no order of results, and runs a text that begins with `@`.
 */
export class EntityStore {
  entities: any[] = [];
  links: { role: string; origin: string; target: string }[] = [];

  constructor(readonly model: Model) {}

  readonly root = {
    constructionKit: {
      types: ({ rtCkId }) => ({ items: [this.describeType(rtCkId)] }),
      records: ({ rtCkId }) => ({ items: [{ attributes: describeAttributes(this.model.records[rtCkId]) }] }),
    },
    runtime: (_, __, { operation }) =>
      operation.operation === 'query'
        ? { runtimeEntities: (query) => this.find(query) }
        : {
            runtimeEntities: {
              create: ({ entities }) => this.create(entities),
              update: ({ entities }) => this.update(entities),
              delete: ({ entities }) => this.delete(entities),
            },
          },
  };

  add(ckTypeId, attributes, members = {}) {
    const now = new Date().toISOString();
    const entity = {
      rtId: randomBytes(12).toString('hex'),
      ckTypeId,
      rtWellKnownName: null,
      rtCreationDateTime: now,
      rtChangedDateTime: now,
      rtVersion: 1,
      attributes,
      ...members,
    };
    this.entities.push(entity);
    return entity;
  }

  private lineage(id): string[] {
    const type = this.model.types[id] ?? refuse('ASSET1005', `The type '${id}' is not in the model cache`);
    return [id, ...(type.base ? this.lineage(type.base) : [])];
  }

  private attributesOf(id) {
    return Object.assign(
      {},
      ...this.lineage(id)
        .toReversed()
        .map((each) => this.model.types[each].attributes),
    );
  }

  private rolesOf(id, direction) {
    return this.model.roles.filter((role) =>
      this.lineage(id).includes(direction === 'out' ? role.origin : role.target),
    );
  }

  private describeType(id) {
    const roles = (direction) => ({
      all: this.rolesOf(id, direction).map((role) => ({
        rtRoleId: role.id,
        navigationPropertyName: role[direction],
      })),
    });
    return {
      attributes: describeAttributes(this.attributesOf(id)),
      associations: { in: roles('in'), out: roles('out') },
    };
  }

  private find({ ckId, rtIds, fieldFilter = [], sortOrder = [], first = Infinity, after }: any) {
    const read = (entity, path) =>
      (/^rt|^ckTypeId$/i.test(path)
        ? entity[small(path)]
        : path.split('.').reduce((outer, name) => outer?.[capital(name)], entity.attributes)) ?? null;
    const holds = (entity, { attributePath, operator, comparisonValue: wanted = null }) => {
      if (typeof wanted === 'string' && wanted.startsWith('@'))
        refuse('ASSET1002', `Cannot evaluate the formula ${wanted}`);
      const value = read(entity, attributePath);
      const isConverted =
        typeof wanted === 'string' &&
        ['number', 'boolean'].includes(typeof value) &&
        !operator.endsWith('IN');
      return OPERATORS[operator](value, isConverted ? JSON.parse(wanted) : wanted);
    };
    this.lineage(ckId);
    let found = this.entities.filter(
      (entity) =>
        this.lineage(entity.ckTypeId).includes(ckId) &&
        (rtIds?.includes(entity.rtId) ?? true) &&
        fieldFilter.every((filter) => holds(entity, filter)),
    );
    for (const { attributePath, sortOrder: direction } of sortOrder.toReversed()) {
      const sign = direction === 'DESCENDING' ? -1 : 1;
      found = found.toSorted(
        (a, b) =>
          sign *
          (+(read(a, attributePath) > read(b, attributePath)) -
            +(read(a, attributePath) < read(b, attributePath))),
      );
    }
    const start = after ? Number(/^arrayconnection:(\d+)$/.exec(atob(after))[1]) + 1 : 0;
    return {
      totalCount: found.length,
      items: found.slice(start, start + first).map((entity) => this.present(entity)),
    };
  }

  private present(entity) {
    const list = (values, attributes) =>
      Object.entries<any>(attributes).map(([name, type]) => {
        const id = [type].flat()[0];
        const record = (value) => ({ ckRecordId: id, attributes: list(value, this.model.records[id]) });
        const records = (value) => (Array.isArray(value) ? value.map(record) : record(value));
        const value = values[name] ?? null;
        return {
          attributeName: small(name),
          value: value && this.model.records[id] ? records(value) : value,
        };
      });
    const targets = ({ roleId, direction, ...query }) => {
      const links = this.links.filter(({ role }) => role === roleId);
      const outbound = links
        .filter(({ origin }) => direction !== 'INBOUND' && origin === entity.rtId)
        .map(({ target }) => target);
      const inbound = links
        .filter(({ target }) => direction !== 'OUTBOUND' && target === entity.rtId)
        .map(({ origin }) => origin);
      return this.find({ ...query, rtIds: [...outbound, ...inbound] });
    };
    return {
      ...entity,
      attributes: () => ({ items: list(entity.attributes, this.attributesOf(entity.ckTypeId)) }),
      associations: { targets },
    };
  }

  private create(inputs) {
    checkOneType(inputs);
    return inputs
      .map((input) => this.change(this.add(input.ckTypeId, {}, { rtVersion: 0 }), input))
      .reverse();
  }

  private update(updates) {
    checkOneType(updates.map(({ item }) => item));
    return updates.map(({ rtId, item }) => this.change(this.stored(rtId), item)).reverse();
  }

  private delete(ids) {
    for (const { rtId } of ids) {
      this.entities.splice(this.entities.indexOf(this.stored(rtId)), 1);
      this.links = this.links.filter(({ origin, target }) => origin !== rtId && target !== rtId);
    }
    return true;
  }

  private stored(rtId) {
    return (
      this.entities.find((entity) => entity.rtId === rtId) ??
      refuse('ASSET1004', `The entity ${rtId} does not exist`)
    );
  }

  private change(entity, { rtWellKnownName, attributes, associations = [] }) {
    const known = this.attributesOf(entity.ckTypeId);
    for (const { attributeName, value } of attributes)
      if (known[capital(attributeName)]) entity.attributes[capital(attributeName)] = value;
    Object.assign(entity, {
      rtVersion: entity.rtVersion + 1,
      rtWellKnownName: rtWellKnownName ?? entity.rtWellKnownName,
    });

    for (const { roleName, targets } of associations) {
      const [direction, role] =
        ['in', 'out']
          .map(
            (each) =>
              [each, this.rolesOf(entity.ckTypeId, each).find((role) => role[each] === roleName)] as const,
          )
          .find(([, role]) => role) ?? [];
      for (const { target: other, modOption } of role ? targets : []) {
        const ends = [entity.rtId, this.stored(other.rtId).rtId];
        const [origin, target] = direction === 'out' ? ends : ends.reverse();
        const existing = this.links.find((link) => link.role === role.id && link.origin === origin);
        if (modOption === 'CREATE' && existing) refuse('ASSET1004', `${origin} has a ${role.out} already`);
        if (modOption === 'DELETE' && existing?.target !== target)
          refuse('ASSET1004', 'The association does not exist');
        this.links =
          modOption === 'CREATE'
            ? [...this.links, { role: role.id, origin, target }]
            : this.links.filter((link) => link !== existing);
      }
    }
    return this.present(entity);
  }
}

function checkOneType(inputs) {
  if (new Set(inputs.map(({ ckTypeId }) => ckTypeId)).size > 1)
    refuse('ASSET1000', 'All entities must have the same type');
}

function describeAttributes(attributes) {
  const describe = (type) => {
    if (Array.isArray(type)) return ['RECORD_ARRAY', { ckRecord: { rtCkRecordId: type[0] } }];
    if (typeof type === 'object')
      return ['ENUM', { ckEnum: { values: Object.entries(type).map(([name, key]) => ({ name, key })) } }];
    return type.includes('/') ? ['RECORD', { ckRecord: { rtCkRecordId: type } }] : [type, {}];
  };
  return {
    items: Object.entries(attributes).map(([name, type]) => ({
      attributeName: small(name),
      attributeValueType: describe(type)[0],
      attribute: describe(type)[1],
    })),
  };
}
