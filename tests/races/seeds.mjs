// Every run starts with the same seeds, and DENGON_TEST_SEEDS can ask for more than the usual number.

const COUNT = Math.max(6, Number(process.env.DENGON_TEST_SEEDS ?? 0));
if (!Number.isInteger(COUNT)) throw new Error("DENGON_TEST_SEEDS must be a number of seeds");

const upTo = (count) => Array.from({ length: count }, (_, n) => n + 1);

export const SEEDS = upTo(COUNT);
/** For tests in which one seed makes many calls. */
export const FEWER_SEEDS = upTo(Math.ceil(COUNT / 3));

/** Runs `work`, and puts `label` in front of its failure. */
export async function labelled(label, work) {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`${label}: ${cause.message}`, { cause });
  }
}
