import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Site {
  folder: string;
  /** The controller's port. The nodes take the ones after it, and slurmdbd the one after those. */
  port: number;
  userName: string;
  accounting: boolean;
  threadsPerCore: number;
  config: readonly string[];
}

export const NODES = [
  { name: "n300x", partition: "gpu", gpuType: "gfx942-mi300x" },
  { name: "n308x", partition: "gpu", gpuType: "gfx942-mi308x" },
  { name: "n355x", partition: "gpu", gpuType: "gfx950-mi355x" },
  { name: "ncpu1", partition: "cpu" },
  { name: "ncpu2", partition: "spare" },
];

export const PORTS_NEEDED = NODES.length + 2;

/** Slurm hands a job only GPUs that are character devices. */
const GPU_DEVICES = ["/dev/null", "/dev/zero"];

export function writeConfig(site: Site): void {
  const { folder } = site;
  for (const name of ["state", "dev", ...NODES.map((node) => `spool/${node.name}`)]) {
    mkdirSync(join(folder, name), { recursive: true });
  }
  const gres = NODES.filter((node) => node.gpuType).map(({ name, gpuType }) => {
    GPU_DEVICES.forEach((device, index) => symlinkSync(device, `${folder}/dev/${name}-${index}`));
    return `NodeName=${name} Name=gpu Type=${gpuType} File=${folder}/dev/${name}-[0-${GPU_DEVICES.length - 1}]`;
  });
  const write = (name: string, lines: readonly string[], mode = 0o644) =>
    writeFileSync(join(folder, name), `${lines.join("\n")}\n`, { mode });
  write("gres.conf", gres);
  write("slurm.conf", [
    ...overridden([...settings(site), ...(site.accounting ? accounting(site) : [])], site.config),
    ...nodesAndPartitions(site),
    ...site.config,
  ]);
  if (site.accounting) write("slurmdbd.conf", slurmdbd(site), 0o600);
}

/** Slurm prints an error on every command for a key that is set twice. */
function overridden(lines: string[], config: readonly string[]): string[] {
  const keyOf = (line: string) => line.split("=")[0];
  return lines.filter((line) => !config.some((extra) => keyOf(extra) === keyOf(line)));
}

function settings({ folder, port, userName }: Site): string[] {
  return [
    "ClusterName=sandbox",
    "SlurmctldHost=localhost(127.0.0.1)",
    `SlurmctldPort=${port}`,
    `SlurmUser=${userName}`,
    `SlurmdUser=${userName}`,
    "AuthType=auth/munge",
    `AuthInfo=socket=${folder}/munge.sock`,
    "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
    `StateSaveLocation=${folder}/state`,
    `SlurmdSpoolDir=${folder}/spool/%n`,
    `SlurmctldPidFile=${folder}/slurmctld.pid`,
    `SlurmdPidFile=${folder}/slurmd-%n.pid`,
    `SlurmctldLogFile=${folder}/slurmctld.log`,
    `SlurmdLogFile=${folder}/slurmd-%n.log`,
    "ProctrackType=proctrack/linuxproc",
    "TaskPlugin=task/none",
    "MpiDefault=none",
    "SelectType=select/cons_tres",
    "SelectTypeParameters=CR_Core_Memory",
    "DefMemPerCPU=1024",
    "SchedulerParameters=sched_interval=1,bf_interval=1,sched_min_interval=0,batch_sched_delay=0",
    "SlurmdParameters=config_overrides",
    "GresTypes=gpu",
    "ReturnToService=2",
    "MessageTimeout=5",
    "KillWait=2",
    "MailProg=/bin/true",
  ];
}

function nodesAndPartitions({ port, threadsPerCore }: Site): string[] {
  const nodes = NODES.map(({ name, gpuType }, index) => {
    const gres = gpuType ? ` Gres=gpu:${gpuType}:${GPU_DEVICES.length}` : "";
    return `NodeName=${name} NodeHostname=localhost NodeAddr=127.0.0.1 Port=${port + 1 + index} CPUs=128 ThreadsPerCore=${threadsPerCore} RealMemory=3000000${gres}`;
  });
  const partitions = ["gpu", "cpu", "spare"].map((partition) => {
    const members = NODES.filter((node) => node.partition === partition).map((node) => node.name);
    return `PartitionName=${partition} Nodes=${members.join(",")} MaxTime=2-00:00:00 State=UP Default=${partition === "gpu" ? "YES" : "NO"}`;
  });
  return [...nodes, ...partitions];
}

function accounting({ folder, port }: Site): string[] {
  return [
    "AccountingStorageType=accounting_storage/slurmdbd",
    "AccountingStorageHost=127.0.0.1",
    `AccountingStoragePort=${port + PORTS_NEEDED - 1}`,
    `AccountingStoragePass=${folder}/munge.sock`,
    "AccountingStorageEnforce=limits,qos",
    "AccountingStorageTRES=gres/gpu",
  ];
}

/** Slurm 22.05 lets slurmdbd listen on every interface; only holders of this cluster's munge key get in. */
function slurmdbd({ folder, port, userName }: Site): string[] {
  return [
    "AuthType=auth/munge",
    `AuthInfo=socket=${folder}/munge.sock`,
    "CommunicationParameters=NoInAddrAny",
    "DbdHost=localhost",
    "DbdAddr=127.0.0.1",
    `DbdPort=${port + PORTS_NEEDED - 1}`,
    `SlurmUser=${userName}`,
    "StorageType=accounting_storage/mysql",
    "StorageHost=localhost",
    `PidFile=${folder}/slurmdbd.pid`,
    `LogFile=${folder}/slurmdbd.log`,
  ];
}
