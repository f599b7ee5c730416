import { jsonSchema } from "../../spec/json-schema.ts";
import type { Run } from "../define.ts";
import { print } from "../say.ts";

export const run: Run = async () => print(JSON.stringify(jsonSchema(), null, 2));
