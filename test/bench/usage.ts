import { listIfPresent, readIfPresent } from "../../src/system/files.ts";

export function memoryMb(pids: number[], kind: "Rss" | "Pss"): number {
  const line = new RegExp(`^${kind}: +(\\d+)`, "m");
  return (
    sum(pids.map((pid) => Number(line.exec(readIfPresent(`/proc/${pid}/smaps_rollup`) ?? "")?.[1] ?? 0))) /
    1024
  );
}

/** The CPU time of these processes' threads, and of the children that they have collected. */
export function cpuMs(pids: number[]): number {
  const read = (file: string) => readIfPresent(`/proc/${file}`)?.split(" ") ?? [];
  const ofThreads = pids.flatMap((pid) =>
    listIfPresent(`/proc/${pid}/task`).map(
      (thread) => Number(read(`${pid}/task/${thread}/schedstat`)[0] ?? 0) / 1e6,
    ),
  );
  // Counted from the end, since a name may hold spaces: cutime and cstime, in hundredths of a second.
  const ofChildren = pids.flatMap((pid) =>
    read(`${pid}/stat`)
      .slice(-37, -35)
      .map((ticks) => Number(ticks) * 10),
  );
  return sum([...ofThreads, ...ofChildren]);
}

function sum(numbers: number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}
