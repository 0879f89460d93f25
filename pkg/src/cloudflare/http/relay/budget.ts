// Each user's daily budget. A call reserves the most that it can cost before it starts, so that calls side by
// side cannot overspend, and one that is aborted has been paid for.

import { MemoryError } from "../../../error.js";
import { spend } from "../../client.js";
import type { Env } from "../../env.js";
import { tooMany } from "../failure.js";

/** Replaces the reservation by the true cost. With no cost known, the reservation stands. */
export type Settle = (tokens: number | undefined) => Promise<void>;

const DAY_MS = 86_400_000;
/** Calls in flight may give tokens back long before the day ends. */
const LONGEST_WAIT_MS = 900_000;

export async function reserve(env: Env, user: string, most: number, limit: number): Promise<Settle> {
  if (most > limit) {
    const message = `This request could take ${most} tokens, and a day's budget is ${limit}.`;
    throw new MemoryError("limit_exceeded", `${message} Shorten the prompt, or lower max_tokens.`);
  }
  const { allowed, retryAfterMs, window } = await spend(env, user, "relay", most, { limit, windowMs: DAY_MS });
  if (!allowed) {
    const cause = `This user has too little left of ${limit} LLM tokens a day.`;
    throw tooMany("llm_capped", cause, Math.min(retryAfterMs, LONGEST_WAIT_MS), { "x-should-retry": "false" });
  }
  return async (tokens) => {
    if (tokens === undefined) return;
    // The reply has been paid for, so a failure here must not cost the caller it.
    await spend(env, user, "relay", tokens - most, { limit: Infinity, windowMs: DAY_MS, window }).catch(
      (thrown: unknown) => console.error("The relay could not settle a call:", thrown),
    );
  };
}
