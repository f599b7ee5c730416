import { styleText } from "node:util";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "magenta" | "cyan";

/** What output is drawn for. */
export interface Screen {
  /** Infinity for a pipe, where a line should stay one line. */
  width: number;
  colour: boolean;
  /** The locale can show more than ASCII. */
  unicode: boolean;
}

export function screenOf(env: NodeJS.ProcessEnv, stream: NodeJS.WriteStream = process.stdout): Screen {
  return {
    width: (stream.isTTY && stream.columns) || Infinity,
    colour: stream.isTTY && stream.hasColors(env),
    unicode: /utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || ""),
  };
}

export function paint({ colour }: Screen, style: Style | undefined, text: string): string {
  return colour && style && text !== "" ? styleText(style, text) : text;
}
