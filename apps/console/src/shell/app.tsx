import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import { useOverview } from '../api/use-overview';
import { findingsOf } from '../status/findings';
import { FleetContext } from '../status/use-fleet';
import { Failure } from '../ui/notices';
import { Page } from './page';
import { TokenForm } from './token-form';

export function App() {
  const { overview, history, error, refresh } = useOverview();
  const fleet = useMemo(
    () =>
      overview && {
        overview,
        history,
        findings: error ? [] : findingsOf(overview, history),
        isLive: !error,
        refresh,
      },
    [overview, history, error],
  );
  if (error?.status === 401)
    return (
      <Gate>
        <TokenForm onAccepted={refresh} />
      </Gate>
    );
  if (!fleet)
    return <Gate>{error ? <Failure message={error.message} /> : <p class="hint">Connecting…</p>}</Gate>;
  return (
    <FleetContext.Provider value={fleet}>
      <Page error={error?.message} />
    </FleetContext.Provider>
  );
}

function Gate({ children }: { children: ComponentChildren }) {
  return (
    <main class="card gate">
      <h1 class="brand">dataflow-host</h1>
      {children}
    </main>
  );
}
