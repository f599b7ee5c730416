import { createHost } from "../host/adapter.ts";
import { createLauncher } from "../launch/launcher.ts";
import type { Launcher } from "../launch/types.ts";
import type { World } from "../reconciler/world.ts";
import { createSlurm } from "../slurm/adapter.ts";
import type { Slurm } from "../slurm/types.ts";
import { replicasOf } from "../spec/replicas.ts";
import { systemClock } from "../system/clock.ts";
import type { Target } from "./locate.ts";
import type { LoadedSpec } from "./spec-file.ts";

export type Adapters = Pick<World, "clock" | "slurm" | "host" | "launcher">;

/** Slurm, tmux and the rest of this machine. `slurm` is only passed by `demo`. */
export function openAdapters({ fleet, env }: Target, spec: () => LoadedSpec, slurm?: Slurm): Adapters {
  const cursorReplicas = () =>
    spec().fleet.workers.flatMap((worker) =>
      worker.cursor ? replicasOf(worker).map(({ name }) => name) : [],
    );
  return {
    clock: systemClock,
    slurm: slurm ?? createSlurm({ fleet, env }),
    host: createHost({ fleet, env, cursorReplicas }),
    launcher: refusingWithheld(createLauncher({ env }), spec),
  };
}

export async function closeAdapters({ slurm, host, launcher }: Adapters): Promise<void> {
  await Promise.all([slurm.close(), host.close(), launcher.close()]);
}

function refusingWithheld(launcher: Launcher, spec: () => LoadedSpec): Launcher {
  return {
    ...launcher,
    async prepare(fleet, replica, seat, signal) {
      const { withheld, rejected } = spec();
      if (!withheld?.includes(replica.worker.name)) return launcher.prepare(fleet, replica, seat, signal);
      const message = `Its env and repo are only in the spec file, which cannot be used. ${rejected}`;
      return { ready: false, reason: "SpecRejected", message };
    },
  };
}
