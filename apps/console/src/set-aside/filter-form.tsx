export interface Filter {
  readonly filter?: string;
  readonly since?: string;
}

export function FilterForm({ onFilter }: { onFilter: (filter: Filter) => void }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const { filter, since } = Object.fromEntries(
      new FormData(event.currentTarget as HTMLFormElement),
    ) as Filter;
    onFilter({ ...(filter && { filter }), ...(since && { since: new Date(since).toISOString() }) });
  };
  return (
    <form class="filter" onSubmit={submit}>
      <label>
        Cause or content holds
        <input type="search" name="filter" />
      </label>
      <label>
        Set aside since
        <input type="datetime-local" name="since" max="9999-12-31T23:59" />
      </label>
      <button>Filter</button>
    </form>
  );
}
