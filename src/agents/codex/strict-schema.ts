// OpenAI's structured output accepts only objects that are closed and require every property. So an optional property
// is asked for as nullable, and a null in the reply reads as absent.
import type { JsonObject } from "../../base/json.ts";
import { asArray, asObject, isObject } from "../../base/json.ts";

/** Limits on length are left out, since only some models accept them. The reply is still checked against them. */
export function toStrictSchema(schema: JsonObject): JsonObject {
  const {
    default: _default,
    minLength: _min,
    maxLength: _max,
    oneOf,
    anyOf = oneOf,
    items,
    properties,
    ...rest
  } = schema;
  const strict: Record<string, unknown> = rest;
  if (anyOf) strict.anyOf = asArray(anyOf).map((choice) => toStrictSchema(asObject(choice)));
  if (items) strict.items = toStrictSchema(asObject(items));
  if (!isObject(properties)) return strict;

  const entries = Object.entries(properties).map(([name, property]) => {
    const present = toStrictSchema(asObject(property));
    return [name, asArray(schema.required).includes(name) ? present : { anyOf: [present, { type: "null" }] }];
  });
  return {
    ...strict,
    properties: Object.fromEntries(entries),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}
