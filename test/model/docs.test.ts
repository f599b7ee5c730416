import { expect, test } from "vitest";
import type { AnyStateMachine } from "xstate";
import { type Edge, edgesOf, MACHINES } from "./charts.ts";
import introduction from "./machines-introduction.md?raw";

test("docs/machines.md shows the machines as they are", async () => {
  const page = [introduction.trim(), ...MACHINES.map(section)].join("\n\n");
  await expect(`${page}\n`).toMatchFileSnapshot("../../docs/machines.md");
});

function section(machine: AnyStateMachine): string {
  const title = `## The ${machine.id} machine`;
  const source = `Defined in [machines/${machine.id}.ts](../machines/${machine.id}.ts).`;
  return [title, `${machine.root.description} ${source}`, diagram(machine), table(machine)].join("\n\n");
}

function diagram(machine: AnyStateMachine): string {
  const moves = edgesOf(machine).filter(({ from, to }) => from !== to);
  const arrowOf = ({ from, to }: Edge) => `${from} --> ${machine.states[to]?.type === "final" ? "[*]" : to}`;
  const arrows = [...new Set(moves.map(arrowOf))].map(
    (arrow) => `${arrow}: ${reasonsOf(moves.filter((edge) => arrowOf(edge) === arrow)).join("<br>")}`,
  );
  const lines = [`[*] --> ${machine.root.initial.target[0]?.key}`, ...arrows].map((line) => `  ${line}`);
  return ["```mermaid", "stateDiagram-v2", ...lines, "```"].join("\n");
}

function table(machine: AnyStateMachine): string {
  const rows = Object.values(machine.states)
    .filter(({ type }) => type !== "final")
    .map(({ key, description }) => {
      const stays = edgesOf(machine).filter(({ from, to }) => from === key && to === key);
      return `| \`${key}\` | ${description} | ${reasonsOf(stays).join(", ")} |`;
    });
  return ["| State | Meaning | Rules that stay in it |", "|---|---|---|", ...rows].join("\n");
}

function reasonsOf(edges: Edge[]): string[] {
  return [...new Set(edges.map(({ reason }) => reason))];
}
