const SUFFIX = /-(next|draining)$/;

export const successorName = (allocation: string) => `${allocation}-next`;

export const drainingName = (allocation: string) => `${allocation}-draining`;

/** The allocation that a job of ours belongs to, going by its name alone. */
export const allocationNamed = (jobName: string) => jobName.replace(SUFFIX, "");
