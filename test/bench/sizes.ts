import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { JOB_FIELDS } from "../../src/slurm/jobs.ts";
import type { TestFleet } from "../support/fleet.ts";
import { aCluster, allocations, SMALL } from "./jobs.ts";
import { describe, timed } from "./report.ts";
import { tidyUp } from "./tidy.ts";

const SLEEPER = { command: ["sleep", "100000"] };

/** Each makes one thing large, or leaves it small, and gives the spec. */
const SIZES: Record<string, (user: TestFleet) => object> = {
  small: () => specOf(1, 2),
  "200 workers": () => specOf(1, 200),
  "2,000 workers": () => specOf(1, 2000),
  "50 allocations": () => specOf(50, 2),
  "500 allocations": () => specOf(500, 2),
  "20,000 jobs, 10,000 nodes, 1 GB log": (user) => {
    crowdQueue(user, 20_000);
    addNodes(user, 10_000);
    return specOf(1, 2);
  },
};

/** In order. One marked `once` changes the fleet, so it cannot be repeated. */
const COMMANDS: [line: string, once?: "once"][] = [
  ["validate"],
  ["plan"],
  ["doctor"],
  ["--wait", "once"],
  ["status"],
  ["--watch --detach", "once"],
  ["status"],
  ["status --refresh"],
  ["lanes a0"],
  ["jobid a0"],
  ["exec -a a0 -- true"],
  ["logs w-2"],
  ["events"],
  ["restart w-2"],
  ["stop w-2", "once"],
  ["start w-2", "once"],
  ["down", "once"],
];

export async function sizes(): Promise<void> {
  for (const [size, prepare] of Object.entries(SIZES)) {
    if (process.env.BENCH_SIZE && !size.startsWith(process.env.BENCH_SIZE)) continue;
    console.log(`\nEvery command: ${size}`);
    const user = (await aCluster()).user();
    user.spec(prepare(user));
    for (const [line, once] of COMMANDS) {
      if (line.startsWith("logs") && size.includes("1 GB")) growLog(user, 2 ** 30);
      const runs = [];
      // doctor exits 1 for what it finds on this machine.
      const run = () => (line === "doctor" ? user.run([line]) : user.ok(...line.split(" ")));
      for (let round = 0; round < (once ? 1 : 3); round++) runs.push(await timed(run));
      console.log(`  ${line.padEnd(28)}${describe(once ? runs[0] : runs, "ms")}`);
    }
    await tidyUp();
  }
}

function specOf(jobs: number, replicas: number) {
  const partitions = ["gpu", "cpu", "spare"].join();
  const sized = Object.keys(allocations(jobs)).map((name) => [name, { ...SMALL, partition: partitions }]);
  return { allocations: Object.fromEntries(sized), workers: { w: { ...SLEEPER, replicas } } };
}

const OTHER_JOB: Record<(typeof JOB_FIELDS)[number], string> = {
  JobID: "%d",
  Name: "sweep-%d",
  State: "PENDING",
  Reason: "Priority",
  Comment: "(null)",
  WorkDir: "/scratch/sweep",
  BatchFlag: "1",
  RestartCnt: "0",
  SubmitTime: "1800000000",
  StartTime: "N/A",
  EndTime: "N/A",
  PreemptTime: "N/A",
  TimeLimit: "1:00:00",
  Partition: "gpu",
  NodeList: "",
  NumNodes: "1",
  NumCPUs: "8",
  NumTasks: "1",
  "cpus-per-task": "8",
  Threads: "*",
  "tres-per-node": "N/A",
  "tres-per-job": "N/A",
  "tres-alloc": "cpu=8",
};

/** The real squeue answers, and rows for other jobs of the user are added in its format. */
function crowdQueue(user: TestFleet, count: number): void {
  const row = JOB_FIELDS.map((field) => `${OTHER_JOB[field]}|`).join("");
  const rows = `BEGIN { gsub(/[|]/, bar, row); for (n = 1; n <= ${count}; n++) printf row "\\n", 1000000 + n, n }`;
  user.shim(
    "squeue",
    `"$REAL" "$@" || exit
     case $* in *--jobs=* | *--steps*) ;; *--Format=JobID:*)
       format=$*; bar=\${format##*JobID:}; awk -v row='${row}' -v bar="\${bar%%,*}" '${rows}' ;; esac`,
  );
}

/** Likewise for sinfo: full nodes, in the default partition. */
function addNodes(user: TestFleet, count: number): void {
  const file = join(user.home, "nodes");
  const gpus = "gpu:h100:8(S:0-1)|gpu:h100:8(IDX:0-7)";
  const row = (n: number) =>
    `big${n}|gpu*|up|2-00:00:00|mixed|${n % 128}/${128 - (n % 128)}/0/128|1000000|${n}|${gpus}|ib|\n`;
  writeFileSync(file, Array.from({ length: count }, (_, n) => row(n)).join(""));
  user.shim("sinfo", `"$REAL" "$@" || exit; case $* in *--Node*) cat ${file} ;; esac`);
}

function growLog(user: TestFleet, bytes: number): void {
  const block = `${"x".repeat(63)}\n`.repeat(2 ** 14);
  for (let size = 0; size < bytes; size += block.length)
    appendFileSync(join(user.state, "logs/w-2.log"), block);
}
