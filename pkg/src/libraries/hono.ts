export { type Context, Hono, type MiddlewareHandler } from "hono";
export { cors } from "hono/cors";
export { timingSafeEqual } from "hono/utils/buffer";
