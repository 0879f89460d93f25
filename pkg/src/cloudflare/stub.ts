// Calls between a Worker and its Durable Objects. They are deployed together, so these are no part of the API.

/** An object's methods, as a caller in another isolate sees them. */
export type Stub<Class, Method extends keyof Class> = {
  [Name in Method]: Class[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};
