/** What `git rev-parse --local-env-vars` lists, less the user's settings. A git hook exports these. */
const NAMES_A_REPOSITORY =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|CONFIG|PREFIX|NAMESPACE|QUARANTINE_PATH|NO_REPLACE_OBJECTS|REPLACE_REF_BASE)$/;

/** Drops the variables that would point git at another repository than the one in its folder. */
export function withoutRepository(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NAMES_A_REPOSITORY.test(name)));
}

/** `run` leaves git and ssh no terminal to ask on. This also stops them from opening a window. */
export function unattended(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...withoutRepository(env),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS: "false",
    SSH_ASKPASS_REQUIRE: "never",
  };
}
