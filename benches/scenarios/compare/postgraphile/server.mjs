// PostGraphile over schema.sql, with a process for each of two cores. It takes its database and secret as dengon does.

import cluster from "node:cluster";
import { createSecretKey } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import jwt from "jsonwebtoken";
import pg from "pg";
import { postgraphile } from "postgraphile";
import { makePgService } from "postgraphile/adaptors/pg";
import { grafserv } from "postgraphile/grafserv/node";
import { PostGraphileAmberPreset } from "postgraphile/presets/amber";
import { makeV4Preset } from "postgraphile/presets/v4";
import { delivered } from "./delivered.mjs";

const PROCESSES = 2;
const CONNECTIONS_IN_ALL = 16;
const { DENGON_DATABASE_URL = "", DENGON_JWT_SECRET = "" } = process.env;
// Given a string instead, jsonwebtoken would parse the secret again for every request.
const KEY = createSecretKey(Buffer.from(DENGON_JWT_SECRET));

/** @param {Partial<Grafast.RequestContext>} request */
function context({ ws, node }) {
  const { authorization = "" } = ws?.normalizedConnectionParams ?? node?.req.headers ?? {};
  const { sub } = jwt.verify(authorization.slice("Bearer ".length), KEY, { algorithms: ["HS256"] });
  return { pgSettings: { role: "chat_user", "jwt.claims.sub": String(sub) } };
}

async function serve() {
  const connectionString = Object.assign(new URL(DENGON_DATABASE_URL), { username: "chat_server" }).href;
  const pool = new pg.Pool({ connectionString, max: CONNECTIONS_IN_ALL / PROCESSES, idleTimeoutMillis: 0 });
  const instance = postgraphile({
    extends: [
      PostGraphileAmberPreset,
      // Plain lists, which cost less than connections.
      makeV4Preset({ simpleCollections: "only", disableDefaultMutations: true, setofFunctionsContainNulls: false }),
    ],
    plugins: [delivered],
    pgServices: [makePgService({ pool, schemas: ["chat"], pubsub: true })],
    // Masking would also log the stack of the refusal that every run asks for.
    grafserv: { websockets: true, graphiql: false, maskError: (error) => error },
    grafast: { context },
  });
  await instance.getSchema();
  const server = createServer({ keepAliveTimeout: 300_000 });
  await instance.createServ(grafserv).addTo(server);
  // A cluster's processes are all given the same free port.
  server.listen(0, "127.0.0.1");
}

if (cluster.isPrimary) {
  // With a process fewer, the comparison would be unfair.
  cluster.on("exit", () => process.exit(1));
  const addresses = await Promise.all(Array.from({ length: PROCESSES }, () => once(cluster.fork(), "listening")));
  console.log(`listening on http://127.0.0.1:${addresses[0]?.[0].port}`);
} else {
  await serve();
}
