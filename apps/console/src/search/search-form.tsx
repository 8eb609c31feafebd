import { reveal, type Route } from '../ui/route';

export function SearchForm({ route: { pipeline, find } }: { route: Route }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    reveal({
      pipeline,
      find: (new FormData(event.currentTarget as HTMLFormElement).get('find') as string).trim(),
    });
  };
  return (
    <form class="search" role="search" onSubmit={submit}>
      <input
        key={find}
        type="search"
        name="find"
        defaultValue={find}
        aria-label="Business key or trace id"
        placeholder="Business key or trace id"
      />
      <button>Find</button>
    </form>
  );
}
