import type { SearchResult } from '@host-api';
import { useResource } from '../api/use-resource';
import { RunTable } from '../pipeline/run-table';
import { replicaName } from '../status/fleet';
import { useFleet } from '../status/use-fleet';
import { count, moment } from '../ui/format';
import { Loaded } from '../ui/notices';

/** The way of one business key or one trace through all pipelines and replicas. */
export function SearchResults({ text }: { text: string }) {
  const { overview } = useFleet();
  const resource = useResource<SearchResult>(`search?${new URLSearchParams({ q: text })}`);
  const { data } = resource;
  const unanswered = data?.unanswered.map((id) => replicaName(overview, id)) ?? [];
  return (
    <section class="card panel" aria-label="Search results">
      <header>
        <h2>
          Runs of <code>{text}</code>
        </h2>
        <button onClick={resource.reload}>Search again</button>
      </header>
      {unanswered.length > 0 && (
        <p class="notice warning">Runs may be missing, since {unanswered.join(', ')} did not answer.</p>
      )}
      {data && (
        <p class="hint">
          Oldest first. Replicas remember their recent runs only
          {data.since && `: all of them since ${moment(data.since)}`}.
          {data.omittedRuns > 0 && ` ${count(data.omittedRuns, 'older run')} not shown.`}
        </p>
      )}
      <Loaded
        resource={{ ...resource, data: data?.runs }}
        empty="No recent run has this business key or trace id."
      >
        {(runs) => <RunTable runs={runs} />}
      </Loaded>
    </section>
  );
}
