/** Names joined all by `&` (or a comma), or all by `|`. */
const SIMPLE = /^[^[\]()*&,|]+(([&,][^[\]()*&,|]+)*|(\|[^[\]()*&,|]+)*)$/;

/** Counts, brackets and mixed operators are left to Slurm. */
export function isSimpleConstraint(constraint: string): boolean {
  return SIMPLE.test(constraint);
}

/** A test of a node's features. A constraint that is not simple rules no node out. */
export function meetsConstraint(constraint: string | undefined): (features: readonly string[]) => boolean {
  if (!constraint || !isSimpleConstraint(constraint)) return () => true;
  const names = constraint.split(/[&,|]/);
  return constraint.includes("|")
    ? (features) => names.some((name) => features.includes(name))
    : (features) => names.every((name) => features.includes(name));
}
