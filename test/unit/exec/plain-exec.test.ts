import { expect, test } from "vitest";
import { readPlainExec } from "../../../src/cli/plain-exec.ts";

test.each([
  ["exec -- make -a --", { words: ["make", "-a", "--"] }],
  ["-f x.yaml exec -a gpu -- true", { file: "x.yaml", allocation: "gpu", words: ["true"] }],
  ["exec -f exec -- true", { file: "exec", words: ["true"] }],
  ["exec make -- x", undefined],
  ["exec --log -- true", undefined],
  ["-a gpu exec -- true", undefined],
  ["-f exec -- true", undefined],
  ["logs exec -- x", undefined],
  ["exec -a", undefined],
])("%s", (line, expected) => {
  expect(readPlainExec(line.split(" "))).toEqual(expected);
});
