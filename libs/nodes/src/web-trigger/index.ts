export * from './http-refusal';
export { type RouteAccess, WebRoutes, type WebSettings } from './web-routes';
export { refusalFor } from './send-answer';
export { withoutRequest } from './without-request';
