// The small part of JSON Schema in which tools describe their input, and the check that holds a model to it.

import { MemoryError } from "../error.js";

type Property = { description: string } & ({ type: "string" } | { type: "integer"; minimum: number; maximum: number });

export type InputSchema = {
  type: "object";
  properties: Record<string, Property>;
  required: string[];
  additionalProperties: false;
};

export function checkInput({ properties, required }: InputSchema, input: unknown): object {
  const refuse = (message: string) => new MemoryError("invalid_argument", message);
  const names = Object.keys(properties).join(", ");
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw refuse(`The input must be an object with ${names}.`);
  }
  const missing = required.find((name) => !Object.hasOwn(input, name));
  if (missing) throw refuse(`${missing} is missing.`);
  for (const [name, value] of Object.entries(input)) {
    const property = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!property) throw refuse(`${JSON.stringify(name.slice(0, 100))} is not an input of this tool. Use ${names}.`);
    if (property.type === "string") {
      if (typeof value !== "string" || value.trim() === "") throw refuse(`${name} must be text that is not empty.`);
    } else if (!Number.isInteger(value) || value < property.minimum || value > property.maximum) {
      throw refuse(`${name} must be a whole number from ${property.minimum} to ${property.maximum}.`);
    }
  }
  return input;
}
