const EVIDENCE = `query ($id: ID!) { conversation(id: $id) { inquiry { abuseReport {
  evidence { messageId body actingAs { name } attachments { url } } } } } }`;

/** What the backend sees in the report that `reportAbuse` answered with. */
export async function evidenceOf(node, { conversation: { id } }) {
  return (await node.call(null, EVIDENCE, { id })).inquiry.abuseReport.evidence;
}
