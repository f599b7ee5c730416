import { finish } from "./finish.ts";
import { createProgram } from "./program.ts";

finish(createProgram().parseAsync());
