import { Path, types } from '@dataflow-host/pipeline';

/** A field of a record: a name as it stands, such as `Wind Speed (m/s)`, or a path that begins with `$`. */
export function fieldPath(written: string): Path {
  if (!/^\$(?:$|[.[])/.test(written)) return new Path(written, { steps: [written] });
  const path = new Path(written);
  if (!path.isDefinite) throw new Error(`'${written}' must name one field, by names and indexes only`);
  return path;
}

export const field = types.scalarType({ kind: 'text' }, fieldPath);
