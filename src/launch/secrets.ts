const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW/i;

/** A shorter value, such as `1` or `true`, is a setting, and hiding it would garble the text. */
const SHORTEST_SECRET = 8;

/** Values that must not reach the worker's log. */
export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return env.CURSOR_API_KEY ? [env.CURSOR_API_KEY] : [];
}

/** For a message that quotes what another program, run with `env`, printed. */
export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  const likely = Object.entries(env).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET && !value.startsWith("/") ? [value] : [],
  );
  return [...secretsIn(env), ...likely]
    .reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
    .replace(/(\w:\/\/)[^\s/]*@/g, "$1");
}
