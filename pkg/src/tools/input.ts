// The small part of JSON Schema in which tools describe their input, and the check that holds a model to it.

import { MemoryError } from "../error.js";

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

/** As a Standard Schema that checks nothing: a tool checks its own input, in the same words in every form. */
export function advertised(input: InputSchema) {
  const json = (): Record<string, unknown> => structuredClone(input);
  const validate = (value: unknown) => ({ value });
  return {
    "~standard": { version: 1 as const, vendor: "purrsist", jsonSchema: { input: json, output: json }, validate },
  };
}

export function refuse(message: string): never {
  throw new MemoryError("invalid_argument", message);
}

export function checkInput({ properties, required }: InputSchema, input: unknown): object {
  const names = Object.keys(properties).join(", ") || "no fields";
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    refuse(`The input must be a JSON object with ${names}.`);
  }
  const missing = required.find((name) => !Object.hasOwn(input, name));
  if (missing) refuse(`${missing} is missing.`);
  const checked: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(input)) {
    const property = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!property) refuse(`${JSON.stringify(name.slice(0, 100))} is not an input of this tool. Use ${names}.`);
    // Many models fill in every field, and give these for the ones that they do not mean.
    if ((value === null || value === undefined || value === "") && !required.includes(name)) continue;
    if (property.type === "string") {
      if (typeof value !== "string" || value.trim() === "") refuse(`${name} must be text that is not empty.`);
      if (property.enum?.includes(value) === false) refuse(`${name} must be one of ${property.enum.join(", ")}.`);
    } else if (!Number.isInteger(value) || value < property.minimum || value > property.maximum) {
      refuse(`${name} must be a whole number from ${property.minimum} to ${property.maximum}.`);
    }
    checked[name] = value;
  }
  return checked;
}
