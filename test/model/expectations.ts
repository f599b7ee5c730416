/** What many models expect to see. */

export const PENDING = { allocation: "pending Resources", jobs: ["dev pending"] };
export const RUNNING = { allocation: "running Granted", jobs: ["dev running"] };
export const STOPPED = { allocation: "stopped Stopped" };
export const IDLE = { allocation: "idle NotNeeded" };

export const WORKER_RUNNING = { workers: ["web running Started"], processes: ["web on login1"] };
export const WORKER_STOPPED = { workers: ["web stopped Stopped"] };
