import { examine } from "../../setup/doctor/examine.ts";
import { report } from "../../setup/doctor/report.ts";
import { EXIT } from "../../system/errors.ts";
import { screenOf } from "../../view/screen.ts";
import type { Run } from "../define.ts";
import { Progress } from "../progress.ts";
import { print } from "../say.ts";

export const run: Run<{ json?: boolean }> = async (context, { json }) => {
  const progress = new Progress();
  const ticker = setInterval(() => process.stderr.isTTY && progress.show("Checking…"), 100);
  const findings = await examine(context).finally(() => {
    clearInterval(ticker);
    progress.end();
  });
  print(json ? JSON.stringify(findings, null, 2) : report(findings, screenOf(context.env)));
  return findings.some(({ level }) => level === "problem") ? EXIT.failed : EXIT.done;
};
