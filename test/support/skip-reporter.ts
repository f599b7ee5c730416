import type { Reporter, TestModule } from "vitest/node";

/** A skipped test proves nothing, so it is said loudly, and in CI it fails the run. */
export default class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const skips = modules.flatMap(({ children, relativeModuleId }) => {
      const count = [...children.allTests("skipped")].length;
      return count > 0 ? `  ${count} in ${relativeModuleId}` : [];
    });
    if (skips.length === 0) return;
    const rule = "!".repeat(78);
    const remedy = [
      "They need real Slurm, and some need root, to act as a second user or host.",
      "Run `npm test` as root in a Debian or Ubuntu container, or install:",
      "  sudo apt-get install slurmctld slurmd slurm-client munge slurmdbd mariadb-server",
    ];
    console.error([rule, "TESTS WERE SKIPPED:", ...skips, ...remedy, rule].join("\n"));
    if (process.env.CI) process.exitCode = 1;
  }
}
