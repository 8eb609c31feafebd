export { startSharedBroker as default } from '../shared-broker';
