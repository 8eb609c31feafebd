export * from './controller/contracts';
export {
  ControllerClient,
  type ControllerListener,
  type ControllerStatus,
} from './controller/controller-client';
export { type ControllerOptions, RefusedCallError } from './controller/controller-connection';
export { CallerTokens, type Principal } from './identity/caller-tokens';
export { ClientCredentials, type ClientCredentialsOptions } from './identity/client-credentials';
export { type IdentityOptions, octoMeshCredentials } from './identity/octomesh-credentials';
export { TokenError } from './identity/token-request';
export * from './repository/graphql-client';
export * from './repository/model';
export * from './repository/model-cache';
export * from './repository/operations';
export * from './repository/repository.error';
