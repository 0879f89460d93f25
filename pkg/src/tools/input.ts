// The small part of JSON Schema in which tools describe their input, and the check that holds a model to it.

import { invalid } from "../checks.js";

type Property = { description: string } & (
  { type: "string"; enum?: string[] } | { type: "integer"; minimum: number; maximum: number }
);

export type InputSchema = {
  type: "object";
  properties: Record<string, Property>;
  required: string[];
  additionalProperties: false;
};

export function schema(required: Record<string, Property>, optional: Record<string, Property> = {}): InputSchema {
  const properties = { ...required, ...optional };
  return { type: "object", properties, required: Object.keys(required), additionalProperties: false };
}

export interface StandardSchema {
  "~standard": {
    version: 1;
    vendor: string;
    jsonSchema: Record<"input" | "output", () => Record<string, unknown>>;
    validate: (value: unknown) => { value: unknown };
  };
}

/** As a Standard Schema that checks nothing: a tool checks its own input, in the same words in every form. */
export function advertised(input: InputSchema): StandardSchema {
  const json = (): Record<string, unknown> => structuredClone(input);
  const validate = (value: unknown) => ({ value });
  return {
    "~standard": { version: 1, vendor: "purrsist", jsonSchema: { input: json, output: json }, validate },
  };
}

export function checkInput({ properties, required }: InputSchema, input: unknown): object {
  const names = Object.keys(properties).join(", ") || "no fields";
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    invalid(`The input must be a JSON object with ${names}.`);
  }
  const missing = required.find((name) => !Object.hasOwn(input, name));
  if (missing) invalid(`${missing} is missing.`);
  const checked: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(input)) {
    const property = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!property) invalid(`${JSON.stringify(name.slice(0, 100))} is not an input of this tool. Use ${names}.`);
    // Many models fill in every field, and give these for the ones that they do not mean.
    if ((value === null || value === undefined || value === "") && !required.includes(name)) continue;
    if (property.type === "string") {
      if (typeof value !== "string" || value.trim() === "") invalid(`${name} must be text that is not empty.`);
      if (property.enum?.includes(value) === false) invalid(`${name} must be one of ${property.enum.join(", ")}.`);
    } else if (!Number.isInteger(value) || value < property.minimum || value > property.maximum) {
      invalid(`${name} must be a whole number from ${property.minimum} to ${property.maximum}.`);
    }
    checked[name] = value;
  }
  return checked;
}
