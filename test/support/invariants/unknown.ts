import { isAccountedFor, type SafetyRule } from "./rule.ts";

/** Bound: two empty listings in a row are believed. */
export const unknownIsNotGone: SafetyRule = (simulation, violated) => ({
  before(call, { blind, world }) {
    if (blind && (call.type === "submit" || call.type === "cancel" || call.type === "rename"))
      violated(`a ${call.type} followed a failed look at the queue`);
    if ((call.type === "rerun" || call.type === "disown") && world.host.see(call.replica).kind === "unknown")
      violated(`a ${call.type} of ${call.replica} followed a failed look at tmux`);
  },

  journalled({ name, reason, message = "" }) {
    const { cluster, hosts } = simulation;
    if (reason === "JobEnded" || reason === "SuccessorLost") {
      const job = cluster.job(/Job (\d+)/.exec(message)![1]!);
      if (job.phase !== "ended" && job.holder !== "dead")
        violated(`the live job ${job.id} was taken for ended`);
    }
    if (reason === "Exited" && message.includes("session is gone")) {
      const lives = hosts.processes(name).some(isAccountedFor);
      if (lives) violated(`${name} was taken for gone while it ran`);
    }
  },
});
