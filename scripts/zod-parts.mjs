// The parts of zod that are bundled. All of it is four times the size, and slows every load of a config.
// If the sources use a name that is missing here, the build fails and names it.
export {
  array,
  boolean,
  enum,
  int,
  literal,
  NEVER,
  number,
  object,
  preprocess,
  record,
  strictObject,
  string,
  toJSONSchema,
  union,
  unknown,
  ZodObject,
} from "zod";
