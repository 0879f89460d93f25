// The OpenAPI 3.1 document. The Worker adds its own address when it serves it.
import { CHAT_FIELDS } from "../../pkg/src/cloudflare/http/relay/request.ts";
import { PREFIX } from "../../pkg/src/remote/routes.ts";
import { FOR_BACK_ENDS, memorySignatures, schemasOf } from "./schemas.ts";

export const DESCRIPTION = "pkg/src/generated/openapi.json";

const json = (schema: object) => ({ "application/json": { schema } });
const ref = (path: string) => ({ $ref: `#/components/${path}` });
const object = (properties: object, required: string[]) => ({ type: "object", properties, required });

const failure = json(object({ error: ref("schemas/Failure") }, ["error"]));
const responses = (content: object) => ({
  200: { description: "The result.", content },
  429: ref("responses/TooMany"),
  default: ref("responses/Failed"),
});

const FOR_USER = { parameters: [ref("parameters/user")], security: [{ token: [] }, { secret: [] }] };

const chat = {
  operationId: "chatCompletions",
  tags: ["LLM relay"],
  description: "OpenAI's chat route, with the Worker's own model and key. It answers 404 unless it is configured.",
  ...FOR_USER,
  requestBody: {
    required: true,
    content: json({
      ...object(
        {
          ...Object.fromEntries(CHAT_FIELDS.map((name) => [name, {}])),
          messages: { type: "array", minItems: 1, items: object({ role: { type: "string" } }, ["role"]) },
          model: { description: "Ignored." },
          stream: { type: ["boolean", "null"] },
        },
        ["messages"],
      ),
      additionalProperties: false,
    }),
  },
  responses: responses({
    ...json(object({ choices: { type: "array" } }, ["choices"])),
    "text/event-stream": { schema: { type: "string" } },
  }),
};

const sync = {
  operationId: "sync",
  tags: ["Sync"],
  description: "The relay between a user's devices. Only the `sync` option of `openMemory` calls it.",
  ...FOR_USER,
  requestBody: { required: true, content: json(object({ verb: { type: "string" } }, ["verb"])) },
  responses: responses(json(object({ outcome: { type: "string" } }, ["outcome"]))),
};

export function describeApi(): object {
  const signatures = { ...memorySignatures(), ...FOR_BACK_ENDS };
  const { ops, components } = schemasOf(signatures);
  const paths = Object.entries(ops).map(([op, { body, result }]) => {
    const post = {
      operationId: op,
      description: signatures[op]!.summary || undefined,
      ...(op in FOR_BACK_ENDS
        ? { tags: ["Back ends"], security: [{ secret: [] }] }
        : { tags: ["Memory"], ...FOR_USER }),
      requestBody: { required: "required" in body, content: json(body) },
      responses: responses(json(result)),
    };
    return [`${PREFIX}/${op}`, { post }];
  });
  const itself = {
    operationId: "openapi",
    description: "This description.",
    security: FOR_USER.security,
    responses: responses(json(object({ openapi: { type: "string" } }, ["openapi"]))),
  };

  return {
    openapi: "3.1.0",
    info: { title: "purrsist", version: "1", description: "Long-term memory for AI chat, one memory for each user." },
    paths: {
      ...Object.fromEntries(paths),
      [`${PREFIX}/sync`]: { post: sync },
      [`${PREFIX}/llm/chat/completions`]: { post: chat },
      [`${PREFIX}/openapi.json`]: { get: itself },
    },
    components: {
      securitySchemes: {
        token: { type: "http", scheme: "bearer", bearerFormat: "JWT", description: "One user's token." },
        secret: { type: "http", scheme: "bearer", description: "The Worker's PURRSIST_SECRET, for back ends." },
      },
      parameters: {
        user: {
          name: "user",
          in: "query",
          description: "The secret needs it. A token may name only its own user.",
          schema: { type: "string", minLength: 1 },
        },
      },
      responses: {
        Failed: { description: "A failure. Its message names the cause and the cure.", content: failure },
        TooMany: {
          description: "The user is over their rate, or their LLM budget.",
          headers: { "Retry-After": { description: "In seconds.", schema: { type: "integer" } } },
          content: failure,
        },
      },
      schemas: components,
    },
  };
}
