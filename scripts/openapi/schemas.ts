// JSON Schemas for each route, from the signature of its method in `Memory` and the engine's generated types.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGenerator, ts } from "ts-json-schema-generator";
import { ROUTES } from "../../pkg/src/remote/routes.ts";
import { root, TaskFailed } from "../shell.ts";

interface Signature {
  summary: string;
  /** The body's fields and the result, in TypeScript. */
  fields: string;
  result: string;
}

/** A stream crosses as pages, a file as text, and a window has one schema for all formats. */
const OTHERWISE: Record<string, Partial<Signature>> = {
  export: {
    summary: "One page of the export. Pass its `cursor` to get the next, until there is none.",
    fields: "options?: ExportOptions; cursor?: string",
    result: "ExportPage",
  },
  import: {
    summary: "Restores a piece of an export: whole lines, with the `cursor` of the piece before. Mark the `last`.",
    fields: "text: string; cursor?: string; last?: boolean",
    result: "ImportedPiece",
  },
  stats: { result: "Stats & { fullness?: number }" },
  window: { fields: "conversation: string; options?: WindowOptions", result: "ContextWindow" },
};

const WITHOUT_METHOD: Record<string, Signature> = {
  importRecords: {
    summary: "Stores messages and facts whose ids are new here, and lists those that it skipped.",
    fields: "records: ImportRecord[]",
    result: "SkippedRecord[]",
  },
  storeExchange: {
    summary: "Stores those messages of a model's call that are neither stored nor erased, and then the model's reply.",
    fields: "messages: AnyMessage[]; reply?: AnyMessage; options?: ExchangeOptions",
    result: "StoredExchange",
  },
  viewFile: {
    summary: "The `view` command of Anthropic's memory tool.",
    fields: "input: FileInput; scope?: string",
    result: "string",
  },
  editFile: {
    summary: "The other commands of Anthropic's memory tool.",
    fields: "command: FileEdit; input: FileInput; scope?: string",
    result: "string",
  },
};

export const FOR_BACK_ENDS: Record<string, Signature> = {
  signToken: {
    summary: "Makes a token for one user. It lasts `expiresIn` seconds: by default an hour, at most a day.",
    fields: "user: string; expiresIn?: number",
    result: "{ token: string }",
  },
  deleteUser: { summary: "Erases a user's memory.", fields: "user: string", result: "null" },
  createCredential: {
    summary: "Makes a credential that opens one user's MCP route, or their sync relay, until it is revoked.",
    fields: 'user: string; name: string; for?: "mcp" | "sync"',
    result: '{ id: string; name: string; for: "mcp" | "sync"; createdAt: string; token: string }',
  },
  listCredentials: {
    summary: "A user's credentials, without their tokens.",
    fields: "user: string",
    result: '{ id: string; name: string; for: "mcp" | "sync"; createdAt: string }[]',
  },
  revokeCredential: { summary: "Ends a credential at once.", fields: "user: string; id: string", result: "null" },
};

const source = (path: string) => readFileSync(join(root, "pkg/src", path), "utf8");

export function memorySignatures(): Record<string, Signature> {
  const methods = ["memory.ts", "generated/types.ts"]
    .flatMap((path) => ts.createSourceFile(path, source(path), ts.ScriptTarget.Latest, true).statements)
    .flatMap((statement): (ts.MethodDeclaration | ts.MethodSignature)[] => {
      if (ts.isClassDeclaration(statement)) return statement.members.filter(ts.isMethodDeclaration);
      return ts.isInterfaceDeclaration(statement) && statement.name.text === "Methods"
        ? statement.members.filter(ts.isMethodSignature)
        : [];
    });
  return Object.fromEntries(
    Object.keys(ROUTES).map((op) => {
      if (WITHOUT_METHOD[op]) return [op, WITHOUT_METHOD[op]];
      const method = methods.find(({ name }) => name.getText() === op);
      if (!method?.type) throw new TaskFailed(`The route ${op} has no method in Memory that declares its result.`);
      const comments = ts.getJSDocCommentsAndTags(method).map(({ comment }) => ts.getTextOfJSDocComment(comment));
      const signature = {
        summary: comments.join(" ").replace(/\s+/g, " ").replace("`undefined`", "`null`"),
        fields: method.parameters.map((parameter) => parameter.getText()).join("; "),
        result: method.type
          .getText()
          .replace(/^Promise<([^]*)>$/, "$1")
          .replace(/\b(void|undefined)\b/, "null"),
      };
      return [op, { ...signature, ...OTHERWISE[op] }];
    }),
  );
}

type Schema = Record<string, unknown>;

interface Schemas {
  /** For each op, its body and its result. They refer to `components`. */
  ops: Record<string, { body: Schema; result: Schema }>;
  components: Record<string, Schema>;
}

export function schemasOf(signatures: Record<string, Signature>): Schemas {
  const rows = Object.entries(signatures).map(
    ([op, { fields, result }]) => `${op}: { body: { ${fields} }; result: ${result} }`,
  );
  // A generic type that is not exported is inlined, and its name would not be a legal component's.
  const types = source("generated/types.ts")
    .replace(/^export interface Methods \{[^]*?^\}/m, "")
    .replace(/^export (type \w+<)/gm, "$1");
  const folder = mkdtempSync(join(tmpdir(), "purrsist-openapi-"));
  try {
    const path = join(folder, "api.ts");
    writeFileSync(
      path,
      `${types}\nexport type Api = { ops: { ${rows.join(";").replace(/\bT\./g, "")} }; error: Failure };`,
    );
    // Reading the types of Node and the DOM would take most of the time.
    const tsconfig = join(folder, "tsconfig.json");
    writeFileSync(tsconfig, JSON.stringify({ compilerOptions: { strict: true, lib: ["es5"], types: [] } }));
    const generator = createGenerator({ path, tsconfig, topRef: false, skipTypeCheck: true, sortProps: false });
    const json = JSON.stringify(generator.createSchema("Api")).replaceAll("#/definitions/", "#/components/schemas/");
    const { properties, definitions } = JSON.parse(json);
    // The types list a provider's fields only so that a misspelt one of ours does not compile.
    for (const name of ["MessageInput", "ProviderItem"]) definitions[name].additionalProperties = true;
    const ops = Object.keys(signatures).map((op) => [op, properties.ops.properties[op].properties]);
    return { ops: Object.fromEntries(ops), components: definitions };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
