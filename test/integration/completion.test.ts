import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { which } from "../../src/system/which.ts";
import { aFleet, SLEEPER, SMALL, until } from "../support/real.ts";

const SHELLS = [
  { shell: "bash", start: "bash --norc", load: 'eval "$(reconcile completion bash)"' },
  {
    shell: "zsh",
    start: "zsh -f",
    load: 'autoload compinit; compinit -uD; eval "$(reconcile completion zsh)"',
  },
  {
    shell: "fish",
    start: "fish --no-config",
    load: "set fish_autosuggestion_enabled 0; reconcile completion fish | source",
  },
];

/** What is typed after `reconcile`, and what Tab makes of its last word. */
const CASES = [
  ["doc", "doctor"],
  ["service install --via=cr", "--via=cron"],
  ["exec --stand", "--standalone"],
  ["exec -a ", "trainer"],
  ["stop indexer-", "indexer-2"],
  ["-f other.yaml logs ", "solo"],
  ["status -f oth", "other.yaml"],
  ["exec -- sha256s", "sha256sum"],
];

describe.concurrent("Tab completes commands, options, names and files", () => {
  test.for(SHELLS)("in $shell", async ({ shell, start, load }, context) => {
    context.skip(!which(shell, process.env));
    const fleet = aFleet(context).spec({
      allocations: { trainer: SMALL },
      workers: { indexer: { ...SLEEPER, replicas: 2 } },
    });
    writeFileSync(join(fleet.home, "other.yaml"), JSON.stringify({ workers: { solo: SLEEPER } }));
    fleet.shim("reconcile", `exec ${process.execPath} ${fleet.command} "$@"`);
    const tmux = (...args: string[]) => fleet.exec("tmux", ["-L", "shell", "-f", "/dev/null", ...args]);
    const shows = (text: string) =>
      until(async () => (await tmux("capture-pane", "-p")).stdout.includes(text));
    await tmux("new-session", "-d", "-x", "200", start);
    await tmux("send-keys", `${load}; expr 6000 + 789`, "Enter");
    await shows("6789");
    for (const [typed = "", word = ""] of CASES) {
      await tmux("send-keys", "C-u", `reconcile ${typed}`, "Tab");
      context.expect(await shows(`reconcile ${typed.replace(/\S*$/, word)}`)).toBe(true);
    }
  });
});
