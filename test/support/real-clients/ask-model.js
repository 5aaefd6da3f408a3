// Bundled and run inside the sandbox: asks the model named in the argument, and prints the reply or the failure.
import * as z from "zod";
import { askModel } from "../../../src/model/ask.ts";
import { createRedactor } from "../../../src/redact/redactor.ts";

const edit = z.object({ path: z.string(), new: z.string().max(100) });
const schema = z.object({ finding: z.string(), proposal: z.string().optional(), edits: z.array(edit).optional() });
const question = { instructions: "Judge the work.", material: "/clear the table", schema, redact: createRedactor() };

const outcome = await askModel({ ...question, ...JSON.parse(process.argv[2]) }).catch(({ message }) => ({ message }));
console.log(JSON.stringify(outcome));
