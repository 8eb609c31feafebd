/** The GraphQL that the host sends. No value ever stands in it: all travel as variables. */

const ENTITY = `fragment Entity on RtEntity {
  rtId ckTypeId rtWellKnownName rtCreationDateTime rtChangedDateTime rtVersion
  attributes(resolveEnumValuesToNames: false) { items { attributeName value } }
}`;

const ATTRIBUTE = `fragment Attribute on CkTypeAttribute {
  attributeName attributeValueType
  attribute { ckEnum { values { key name } } ckRecord { rtCkRecordId } }
}`;

export const FIND_ENTITIES = `query Find($type: String!, $ids: [OctoObjectId], $filter: [FieldFilter], $sort: [Sort], $first: Int, $after: String) {
  runtime {
    runtimeEntities(ckId: $type, rtIds: $ids, fieldFilter: $filter, sortOrder: $sort, first: $first, after: $after) {
      totalCount items { ...Entity }
    }
  }
}
${ENTITY}`;

export const FIND_TARGETS = `query Targets($type: String!, $ids: [OctoObjectId], $role: String!, $target: String!, $direction: GraphDirection!, $filter: [FieldFilter], $sort: [Sort]) {
  runtime {
    runtimeEntities(ckId: $type, rtIds: $ids) {
      items {
        rtId ckTypeId
        associations {
          targets(roleId: $role, ckId: $target, direction: $direction, fieldFilter: $filter, sortOrder: $sort) {
            totalCount items { ...Entity }
          }
        }
      }
    }
  }
}
${ENTITY}`;

export const DESCRIBE_TYPE = `query Type($id: String!) {
  constructionKit {
    types(rtCkId: $id) {
      items {
        attributes { items { ...Attribute } }
        associations { in { all { rtRoleId navigationPropertyName } } out { all { rtRoleId navigationPropertyName } } }
      }
    }
  }
}
${ATTRIBUTE}`;

export const DESCRIBE_RECORD = `query Record($id: String!) {
  constructionKit { records(rtCkId: $id) { items { attributes { items { ...Attribute } } } } }
}
${ATTRIBUTE}`;

const STEPS = {
  delete: {
    input: 'RtEntityId',
    call: (entities: string) => `delete(entities: ${entities}, options: ARCHIVE)`,
  },
  update: { input: 'RtEntityUpdate', call: (entities: string) => `update(entities: ${entities}) { rtId }` },
  create: { input: 'RtEntityInput', call: (entities: string) => `create(entities: ${entities}) { rtId }` },
};

export type MutationStep = keyof typeof STEPS;

/** The name of a step's variable, and of its result. */
export const stepName = (index: number): string => `step${index}`;

/** One transaction, whose steps run in order. An `update` or a `create` takes entities of one type. */
export function mutationOf(steps: readonly MutationStep[]): string {
  const variables = steps.map((step, index) => `$${stepName(index)}: [${STEPS[step].input}]!`);
  const fields = steps.map(
    (step, index) =>
      `  ${stepName(index)}: runtime { runtimeEntities { ${STEPS[step].call(`$${stepName(index)}`)} } }`,
  );
  return `mutation Apply(${variables.join(', ')}) {\n${fields.join('\n')}\n}`;
}

/** The `after` that leaves out the first `count` entities. */
export function cursorAfter(count: number): string | undefined {
  return count > 0 ? btoa(`arrayconnection:${count - 1}`) : undefined;
}
