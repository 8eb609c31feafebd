import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Fleet } from './fleet';

export const FleetContext = createContext<Fleet | undefined>(undefined);
export const useFleet = () => useContext(FleetContext)!;
