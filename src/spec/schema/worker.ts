import * as z from "zod";
import { MAX_REPLICAS } from "../limits.ts";
import { command, listOf, mapping, shorthand } from "./shapes.ts";
import { count, filled, httpUrl, interval, matching, parseFlag, text } from "./values.ts";

/** A probe starts a process or opens a connection, on a login node that others share. */
const SHORTEST_PROBE_INTERVAL_MS = 100;

const cursorOptions = mapping({
  name: matching(/^[^\s-]\S*$/, "cannot name a Cursor worker. Use no spaces and no leading dash.")
    .optional()
    .describe("The name in Cursor. Default: slurm-<replica>."),
  labels: z.record(z.string(), text).nullish().describe("Labels that Cursor routes by."),
  authTokenFile: filled.optional().describe("A file that holds an access token."),
  extraArgs: listOf(text).nullish().describe("More options for agent worker."),
});

const cursor = shorthand("boolean", (value) => (parseFlag(value) ? {} : undefined), cursorOptions.optional());

const repo = shorthand(
  "string",
  (url) => ({ url }),
  mapping({
    url: filled
      .refine((url) => !url.startsWith("-"), "git would read this as an option. Write a URL or a path.")
      .describe("What to clone: a URL, or a path."),
    branch: matching(
      /^[^\s~^:?*[\\-][^\s~^:?*[\\]*(?<![./])$/,
      "is not a branch name that git takes. Check its spelling.",
    )
      .optional()
      .describe("Default: the remote's default branch."),
    postClone: command.optional().describe("Runs in the checkout after it is cloned."),
  }),
);

const health = mapping({
  command: command.optional().describe("The worker is well while this exits 0."),
  http: httpUrl.optional().describe("The worker is well while this URL answers with success."),
  every: interval(SHORTEST_PROBE_INTERVAL_MS).optional().describe("Time between probes. Default: 30s."),
  failures: count(1)
    .optional()
    .describe("Failed probes in a row before a restart. Default: 3, or 5 for Cursor."),
});

export const workerSchema = mapping({
  command: command.optional().describe("A list is a program and its arguments; a string goes to sh -c."),
  cursor: cursor.optional().describe("Run a Cursor worker: true, or its options."),
  repo: repo.optional().describe("A git repository, checked out for each replica."),
  dir: filled.optional().describe("Where it runs. Default: its checkout, or else this file's folder."),
  env: z.record(z.string(), text).nullish().describe("Environment variables. Values are taken as typed."),
  envFile: filled.optional().describe("A file of NAME=value lines. Keep secrets there."),
  replicas: count(0, MAX_REPLICAS).optional().describe("How many copies run. Default: 1."),
  allocation: filled.optional().describe("Run on this allocation's nodes. Default: beside the watcher."),
  health: health.nullish().describe("A probe that restarts a worker that is alive but not well."),
  stopGrace: interval(0).optional().describe("Time between SIGTERM and SIGKILL. Default: 10s."),
});

export type WrittenWorker = z.output<typeof workerSchema>;
