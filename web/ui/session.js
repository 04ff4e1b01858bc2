// The client as the screens use it, and the shapes that it gives them.

/** @import { Client } from "../client/client.js" */
/** @import { Keeping } from "../client/keeping.js" */

/** @typedef {Client & { keeping: Keeping }} Session A client with the option `keep`, whose user is known. */
/** @typedef {import("../client/operations.js").DetailsFragment} Details */
/** @typedef {import("../client/operations.js").MessageFragment} Message */
/** @typedef {import("../client/operations.js").IdentityFragment} Identity */
/** @typedef {import("../client/conversation.js").Conversation} Conversation */

/**
 * @param {Client} client
 * @returns {client is Session}
 */
export const isSession = (client) => Boolean(client.keeping) && !client.closed;

/** @param {Details} details */
export const isStaff = ({ inquiry }) => Boolean(inquiry?.inbox.viewerRole ?? inquiry?.inbox.supervisor?.viewerRole);
