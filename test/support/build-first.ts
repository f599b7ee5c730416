import { execaNode } from "execa";

/** The integration tests run the built command. */
export default async function setup(): Promise<void> {
  await execaNode("scripts/build.mjs", { stdio: "inherit" });
}
