import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { execa } from "execa";
import { join, quote } from "shlex";
import { currentStatus } from "../../session/current-status.ts";
import { locate, specOf, type Target } from "../../session/locate.ts";
import { replicasOf, sessionOf } from "../../spec/replicas.ts";
import type { FleetStatus } from "../../status/types.ts";
import { EXIT, UserError } from "../../system/errors.ts";
import { attachArgv } from "../../tmux/attach.ts";
import { sessionTarget } from "../../tmux/names.ts";
import type { Run } from "../define.ts";
import { sayWhich } from "../named.ts";
import { replicasNamed } from "../replicas-named.ts";

export const run: Run = async (context, _options, [typed]) => {
  const target = await locate(context);
  const status = await currentStatus(target);
  const [{ name, host, state, message }] = replicasNamed(status, typed ?? onlyWorker(status));
  const logs = `\`reconcile logs ${name}\` shows its output.`;
  const replica = (await specOf(target)).fleet.workers.flatMap(replicasOf).find((one) => one.name === name);
  if (replica === undefined) throw new UserError(`${name} is no longer in the spec. ${logs}`);
  const session = sessionOf(replica);
  if (state === "external") throw new UserError(`${name}: ${message} To see it: tmux attach -t ${session}`);
  if (host === null) throw new UserError(`${name} is ${state}, so it has no terminal. ${message} ${logs}`);
  if (host !== hostname())
    throw new UserError(`${name} runs on ${host}. Attach to it there:\n  ${sshCommand(target, host, name)}`);
  if (!process.stdin.isTTY) throw new UserError(`attach needs a terminal. ${logs}`, EXIT.usage);

  const [tmux, ...args] = attachArgv(target.fleet, session, target.env);
  // An outer tmux takes the first prefix for itself.
  const hint = `${target.env.TMUX ? "Ctrl-b " : ""}Ctrl-b d leaves it running`;
  const showHint = [";", "set-option", "-t", sessionTarget(session), "status-right", hint];
  const { exitCode } = await execa(tmux, [...args, ...showHint], { stdio: "inherit", reject: false });
  if (exitCode === undefined) throw new UserError("tmux could not be run. Is it on PATH?");
  return exitCode;
};

function onlyWorker({ workers }: FleetStatus): string {
  const names = [...new Set(workers.map(({ worker }) => worker))];
  const [only, ...others] = names;
  if (only !== undefined && others.length === 0) return only;
  throw sayWhich(names, "The fleet has no workers.");
}

/** ssh runs its command without a login shell's PATH, so every path is given whole. */
function sshCommand({ file }: Target, host: string, name: string): string {
  const argv = [process.execPath, realpathSync(process.argv[1] ?? ""), "attach", name, "-f", file];
  // Both this shell and the one over there take a layer of quotes off.
  return join(["ssh", "-t", host, ...argv.map(quote)]);
}
