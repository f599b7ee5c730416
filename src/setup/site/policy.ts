import { userInfo } from "node:os";
import type { Call } from "../../slurm/call.ts";
import { parseSlurmDuration } from "../../slurm/time.ts";

/** The rules of a site that sinfo does not show, and that `sbatch --test-only` mostly lets pass. */
export interface Policy {
  /** Whether the controller holds jobs to the limits of accounts and QOSes. */
  enforced: boolean;
  /** This user's, those of the default account first. Empty without accounting. */
  associations: Association[];
  qoses: Map<string, Qos>;
  partitions: Map<string, PartitionRules>;
}

/** Slurm's trackable resources, such as `cpu`, `mem` (in megabytes) and `gres/gpu`; `time` and `jobs` beside them. */
export type Amounts = Record<string, number | undefined>;

export interface Limits {
  perJob: Amounts;
  perUser: Amounts;
}

export interface Association extends Limits {
  account: string;
  /** Empty where it holds for every partition. */
  partition: string;
  qoses: string[];
  defaultQos: string;
}

export interface Qos extends Limits {
  overridesPartition: boolean;
}

export interface PartitionRules {
  qos: string;
  allowsAccount(account: string): boolean;
  allowsQos(qos: string): boolean;
}

/** Five calls at most. What cannot be read counts as no rule. Never throws. */
export async function readPolicy(call: Call): Promise<Policy> {
  const text = async (program: string, ...args: string[]) => (await call(program, args)).stdout;
  const [config, partitions] = await Promise.all([
    text("scontrol", "show", "config"),
    text("scontrol", "--all", "--oneliner", "show", "partition"),
  ]);
  const setting = (key: string) => new RegExp(`^${key}\\s*= (.*)$`, "m").exec(config)?.[1] ?? "";
  const table = async (...args: string[]) => {
    if (!setting("AccountingStorageType").includes("slurmdbd")) return [];
    const lines = (await text("sacctmgr", "--noheader", "--parsable2", "show", ...args)).split("\n");
    return lines.filter((line) => line.includes("|")).map((line) => line.split("|"));
  };
  const mine = [userName(), `cluster=${setting("ClusterName")}`] as const;
  const [associations, qoses, [[, defaultAccount] = []]] = await Promise.all([
    table(
      "assoc",
      `user=${mine[0]}`,
      mine[1],
      "format=Account,Partition,QOS,DefaultQOS,MaxWall,MaxTRES,GrpTRES,MaxJobs,MaxSubmit",
    ),
    table("qos", "format=Name,Flags,MaxWall,MaxTRES,MaxTRESPU,MaxJobsPU,MaxSubmitPU"),
    table("user", ...mine, "format=User,DefaultAccount"),
  ]);
  return {
    enforced: /limits|safe|all/.test(setting("AccountingStorageEnforce")),
    associations: associations
      .map(readAssociation)
      .sort((a, b) => Number(b.account === defaultAccount) - Number(a.account === defaultAccount)),
    qoses: new Map(qoses.map(readQos)),
    partitions: new Map(partitions.split("\n").flatMap(readPartition)),
  };
}

/** In a container the uid may have no name. sacctmgr then lists nothing. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return String(process.getuid?.());
  }
}

function readAssociation([
  account = "",
  partition = "",
  list = "",
  defaultQos,
  ...limits
]: string[]): Association {
  const qoses = list.split(",").filter(Boolean);
  const implied = qoses.length === 1 ? qoses[0] : undefined;
  return {
    account,
    partition,
    qoses,
    defaultQos: defaultQos || (implied ?? "normal"),
    ...readLimits(limits),
  };
}

function readQos([name = "", flags = "", ...limits]: string[]): [string, Qos] {
  const overridesPartition = flags.includes("OverPartQOS");
  return [name, { overridesPartition, ...readLimits(limits) }];
}

function readLimits([wall = "", perJob = "", perUser = "", ...counts]: string[]): Limits {
  const jobs = counts.filter((count) => /^\d+$/.test(count)).map(Number);
  return {
    perJob: { ...readAmounts(perJob), time: parseSlurmDuration(wall) },
    perUser: { ...readAmounts(perUser), jobs: jobs.length > 0 ? Math.min(...jobs) : undefined },
  };
}

/** `cpu=4,mem=10G,gres/gpu:a100=1`. */
function readAmounts(list: string): Amounts {
  return Object.fromEntries(
    Array.from(list.matchAll(/([^,=]+)=([\d.]+)([KMGTP]?)/g), ([, name, amount, unit]) => {
      const power = unit ? "KMGTP".indexOf(unit) + (name === "mem" ? -1 : 1) : 0;
      return [name, Math.floor(Number(amount) * 1024 ** power)];
    }),
  );
}

function readPartition(line: string): [string, PartitionRules][] {
  const fields = new Map(Array.from(line.matchAll(/(\w+)=(\S*)/g), ([, key, value]) => [key, value]));
  const name = fields.get("PartitionName");
  const allows = (kind: string) => (one: string) => {
    const allowed = fields.get(`Allow${kind}`) ?? "ALL";
    return (
      (allowed === "ALL" || allowed.split(",").includes(one)) &&
      !fields.get(`Deny${kind}`)?.split(",").includes(one)
    );
  };
  if (name === undefined) return [];
  return [
    [name, { qos: fields.get("QoS") ?? "", allowsAccount: allows("Accounts"), allowsQos: allows("Qos") }],
  ];
}
