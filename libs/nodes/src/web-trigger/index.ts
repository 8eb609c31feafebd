export * from './access-policy';
export * from './http-answer';
export { WebRoutes, type WebSettings } from './web-routes';
