import { askTool } from "../ask.ts";

/** Whether this user's systemd runs without a login. */
export async function isLingering(env: NodeJS.ProcessEnv): Promise<boolean> {
  const { stdout } = await askTool(env, [
    "loginctl",
    "show-user",
    String(process.getuid?.()),
    "--property=Linger",
  ]);
  return stdout.includes("Linger=yes");
}

/** False where the site does not allow it. */
export async function enableLingering(env: NodeJS.ProcessEnv): Promise<boolean> {
  if (await isLingering(env)) return true;
  return (await askTool(env, ["loginctl", "--no-ask-password", "enable-linger"])).outcome === "ok";
}

/** Whether logging out kills all that was started in the session, tmux included. Lingering does not prevent that. */
export async function killsAtLogout(env: NodeJS.ProcessEnv): Promise<boolean> {
  // With no session named, it shows logind's own settings.
  const { stdout } = await askTool(env, ["loginctl", "show-session", "--property=KillUserProcesses"]);
  return stdout.includes("KillUserProcesses=yes");
}
