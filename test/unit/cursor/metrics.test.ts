import { expect, test } from "vitest";
import { readMetrics } from "../../../src/cursor/metrics.ts";

test.each([
  ["@connected 1\r\n@session_active 0\r\n", "idle"],
  ['@connected{name="a b"} 1.0 1700000000\n@session_active{name="a b"} 0.0\n', "idle"],
  ['@connected 1\n@session_active{id="1"} 0\n@session_active{id="2"} 2\n', "busy"],
  ["@session_active 1\n", "busy"],
  ["# HELP @session_active 1 when busy\n@connected 0\n@session_active 0\n", "disconnected"],
  ["@connected 1\n@session_active_total 0\n", "unknown"],
  ["@connected 1\n@session_active NaN\n", "unknown"],
  ["<html>", "unknown"],
])("%j is %s", (text, state) => {
  expect(readMetrics(text.replaceAll("@", "cursor_self_hosted_worker_")).state).toBe(state);
});
