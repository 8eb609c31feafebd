/** Names with their values. One without a value is left out. */
export function Facts({ facts }: { facts: Record<string, string | undefined> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </>
          ),
      )}
    </dl>
  );
}
