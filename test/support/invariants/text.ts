import { isDeepStrictEqual } from "node:util";
import { replicasIn, type SafetyRule } from "./rule.ts";

/** For a worker's `env`. */
export const SECRET = "s3cr3t-7f9a";

/** For arguments, folders and values: each piece means something to a shell, to tmux or to Slurm. */
export const ODD_TEXT = `a b; $(x) \`y\` 'q' "r" #{pane_id} %j \\ * é`;

export const secretsStaySecret: SafetyRule = (_, violated) => {
  const search = (where: string, text = "") => {
    if (text.includes(SECRET)) violated(`a secret is in ${where}`);
  };
  return {
    written: (text) => search("the state folder", text),
    journalled: ({ name, reason, message }) => search("the history", `${name} ${reason} ${message}`),
    before(call) {
      if (call.type === "submit") search("a job's request", JSON.stringify(call.request));
      if (call.type === "start")
        search("a pane's arguments or mark", JSON.stringify({ ...call.launch, env: {}, secrets: [] }));
    },
  };
};

/** Up to the adapters. That they pass it on as text is tested on real Slurm and tmux. */
export const textStaysText: SafetyRule = ({ specs }, violated) => ({
  before(call) {
    if (call.type === "submit") {
      const { jobName, mark, lane } = call.request;
      const declared = specs
        .flatMap(({ fleet }) => fleet.allocations)
        .filter(({ name }) => name === mark.allocation);
      const known = declared.some(({ lanes }) => lanes.some((one) => isDeepStrictEqual(one, lane)));
      if (!known || ![mark.allocation, `${mark.allocation}-next`].includes(jobName))
        violated(`no spec has the job ${jobName} on ${JSON.stringify(lane)}`);
    }
    if (call.type === "start") {
      const { argv, cwd, env, mark } = call.launch;
      const { worker } =
        specs
          .flatMap(({ fleet }) => replicasIn(fleet))
          .find((one) => one.name === call.replica && one.worker.revision === mark.revision) ?? {};
      if (
        !worker ||
        !isDeepStrictEqual([argv, cwd, env], [worker.command ?? argv, worker.dir ?? cwd, worker.env])
      )
        violated(`no spec has ${call.replica} run ${JSON.stringify(argv)} in ${cwd}`);
    }
  },
});
