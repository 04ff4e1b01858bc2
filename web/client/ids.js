/** `crypto.randomUUID` is missing from pages that are served over plain http. */
export const newId = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");
