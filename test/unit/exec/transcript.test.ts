import { expect, test } from "vitest";
import { Transcript } from "../../../src/exec/transcript.ts";

test.each([1, 2, 7, 1000])("the command's stderr is kept byte for byte, in pieces of %i", (size) => {
  const transcript = new Transcript();
  const { mark } = transcript;
  const own = Buffer.concat([Buffer.from(`é\x1e ${mark.slice(0, -1)}x\n`), Buffer.from([0xff, 0, 0x1e])]);
  const all = Buffer.concat([
    Buffer.from(`banner\n${mark} began 12\n`),
    own,
    Buffer.from(`${mark} ended 3 signalled\nsrun: after\n`),
  ]);
  const read = [];
  for (let at = 0; at < all.length; at += size) read.push(transcript.read(all.subarray(at, at + size)));
  expect(Buffer.concat(read)).toEqual(own);
  expect(transcript).toMatchObject({
    stepId: "12",
    end: { code: 3, signalled: true },
    aside: "banner\nsrun: after\n",
  });
});
