export * from './access-policy';
export * from './http-refusal';
export { WebRoutes, type WebSettings } from './web-routes';
