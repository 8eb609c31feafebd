/** The sources of the package's entry points, without their extension. */
export const FACES = ['index', 'masstransit', 'testing'].map(
  (face) => `apps/dataflow-host/src/library/${face}`,
);
