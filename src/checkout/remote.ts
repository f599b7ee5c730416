import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { unescape } from "node:querystring";
import { unlessAbsent } from "../system/files.ts";
import credentialHelper from "./credential-helper.sh?raw";

/** How to reach a repo, with its credentials moved out of the URL, where `ps` would show them. */
export interface Remote {
  url: string;
  /** These go before git's subcommand. */
  options: string[];
  env: Record<string, string>;
}

export function remoteAt(written: string): Remote {
  const [, scheme, userinfo, host, path] = /^(https?:\/\/)([^/]*)@([^/]*)(.*)$/i.exec(written) ?? [];
  if (userinfo === undefined) return { url: written, options: [], env: {} };
  const [user = "", ...password] = userinfo.split(":");
  const helper = `credential.${scheme}${host}.helper`;
  return {
    url: `${scheme}${host}${path}`,
    // A name alone may be a token, or an account whose password one of the user's own helpers has.
    options: [
      ...(password.length > 0 ? ["-c", `${helper}=`] : []),
      "-c",
      `${helper}=!${credentialHelper.trim()}`,
    ],
    env: { RECONCILE_GIT_USER_TOKEN: unescape(user), RECONCILE_GIT_PASSWORD: unescape(password.join(":")) },
  };
}

/** The same for every way of writing one repo's address: https or ssh, with or without `.git`. */
export function repoIdentity(url: string, base: string): string {
  const [, host, path] =
    /^(?!file:)[a-z+]+:\/\/(?:[^/]*@)?([^/]*?)(?::\d+)?\/(.*)$/i.exec(url) ??
    /^(?!file:)(?:[^/]*@)?([^/:]+):\/?(.*)$/.exec(url) ??
    [];
  const local = resolve(base, url.replace(/^file:\/\//, ""));
  const address =
    host === undefined ? (unlessAbsent(() => realpathSync(local)) ?? local) : `${host}/${path}`.toLowerCase();
  return address.replace(/\/*(\.git)?\/*$/, "");
}
