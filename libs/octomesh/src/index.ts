export * from './controller/contracts';
export {
  ControllerClient,
  type ControllerListener,
  type ControllerStatus,
} from './controller/controller-client';
export { type ControllerOptions, UnknownMethodError } from './controller/controller-connection';
export { CallerTokens, type Principal } from './identity/caller-tokens';
export { ClientCredentials, type ClientCredentialsOptions } from './identity/client-credentials';
export { type IdentityOptions, octoMeshCredentials } from './identity/octomesh-credentials';
export { TokenError } from './identity/token-request';
