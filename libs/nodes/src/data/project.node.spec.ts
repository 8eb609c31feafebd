import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Project@1', () => {
  const { fails, gives, refuses } = nodeTests('Project@1');

  gives(
    'ignores an index that matches nothing with clear',
    "clear: true, fields: [{ path: 'a[0]', inclusion: true }]",
    '{"b":1}',
    '{}',
  );
  gives(
    'leaves null fields out with clear',
    'clear: true, fields: [{ path: a, inclusion: true }]',
    '{"a":null}',
    '{}',
  );
  fails(
    'on a field that is removed twice',
    'fields: [{ path: a }, { path: a }]',
    '{"a":1}',
    "Cannot remove 'a'",
  );
  refuses('with a wildcard in a field to remove', "fields: [{ path: 'a[*]' }]", 'takes names only');
});
