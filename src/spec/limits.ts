/** A spec of 2,000 workers and 500 allocations is about a tenth of this. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

/** The size of the spec with every alias written out. It stops a few nested aliases from standing for gigabytes. */
export const MAX_EXPANDED_BYTES = 32 * 1024 * 1024;

/** A spec nests five deep. */
export const MAX_DEPTH = 32;

/** In the whole fleet. Each is a tmux session and two processes or more. */
export const MAX_REPLICAS = 10_000;

/** Cursor's own limit on one user's workers. */
export const MAX_CURSOR_REPLICAS = 200;

/** For one allocation, GPU types multiplied in. */
export const MAX_LANES = 256;

/** For GPUs, CPUs, nodes and probe failures: past any machine, and inside Slurm's 16-bit counts. */
export const MAX_COUNT = 65_000;

/** Leaves room for our prefixes and suffixes in a file name, and in the job name that accounting keeps. */
export const MAX_NAME_LENGTH = 64;

/** The fleet's name is part of the path of tmux's socket, which Linux limits to 107 bytes. */
export const MAX_FLEET_NAME_LENGTH = 40;

/** More problems than this scroll the first ones away. */
export const MAX_PROBLEMS_SHOWN = 20;
