export * from './http-refusal';
export { type RouteAccess, WebRoutes, type WebSettings } from './web-routes';
