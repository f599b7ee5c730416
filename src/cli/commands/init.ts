import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { quote } from "shlex";
import { findSpecFile } from "../../session/locate.ts";
import { type DraftOptions, draftSpec } from "../../setup/init/draft.ts";
import { renderSpec } from "../../setup/init/render.ts";
import { jsonSchema } from "../../spec/json-schema.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { unlessAbsent } from "../../system/files.ts";
import type { Run } from "../define.ts";
import { print, warn } from "../say.ts";
import { tell } from "../tell.ts";

const SCHEMA = "reconcile.schema.json";

export const run: Run<DraftOptions & { print?: boolean }> = async (context, options) => {
  const { cwd, env } = context;
  const file = resolve(cwd, context.file ?? (env.RECONCILE_FILE || "reconcile.yaml"));
  if (!options.print && isThere(file)) {
    throw new UserError(
      `${file} exists, and is left as it is. \`reconcile init --print\` shows a fresh spec, and \`-f FILE\` writes one elsewhere.`,
    );
  }
  const { draft, notes } = await draftSpec(context, file, options);
  if (options.print) {
    print(renderSpec(draft).trimEnd());
    return tell(env, ...notes);
  }

  const schemaFile = join(dirname(file), SCHEMA);
  const needsSchema = !isThere(schemaFile);
  create(file, renderSpec({ ...draft, schema: `./${SCHEMA}` }));
  if (needsSchema) create(schemaFile, `${JSON.stringify(jsonSchema(), null, 2)}\n`);
  tell(env, `Wrote ${file}${needsSchema ? `, and ${SCHEMA} for your editor` : ""}.`, ...notes);

  const isFound = findSpecFile({ cwd, env }, "use") === findSpecFile({ cwd, env, file }, "use");
  const command = isFound ? "reconcile" : `reconcile -f ${quote(context.file ?? "reconcile.yaml")}`;
  warn(`
Next:
  ${command} doctor             check this machine and the spec
  ${command} --watch --detach   keep the fleet as the spec says
  ${command} exec -- hostname   run a command in the allocation`);
};

/** A link that leads nowhere counts too. */
function isThere(file: string): boolean {
  return unlessAbsent(() => lstatSync(file)) !== undefined;
}

function create(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    throw new UserError(`${file} cannot be written (${messageOf(error)}). Name another place with -f.`);
  }
}
