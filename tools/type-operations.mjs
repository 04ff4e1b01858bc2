// Validates every operation under web/ against schema.graphql, and writes their types for the type checker.
// Nothing that it writes is served or committed.

import { readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as plugin from "@graphql-codegen/typescript-operations";
import { buildSchema, getOperationAST, Kind, parse, print, validate } from "graphql";

const ROOT = new URL("..", import.meta.url);
const SDL = readFileSync(new URL("schema.graphql", ROOT), "utf8");
const SCHEMA = buildSchema(SDL);
const CONFIG = { scalars: { ID: "string", DateTime: "string", JSON: "object" }, namingConvention: "keep" };

/**
 * @param {string} folder
 * @param {string} source
 */
function checked(folder, source) {
  const document = parse(source);
  const [operation, errors] = [getOperationAST(document), validate(SCHEMA, document)];
  if (errors.length > 0 || !operation?.name) {
    throw new Error(`${folder}: ${errors.join("\n") || "this needs to be one operation with a name"}\n${source}`);
  }
  const kind = { query: "Query", mutation: "Mutation", subscription: "Subscription" }[operation.operation];
  return { document, type: operation.name.value + kind };
}

/**
 * @param {string} folder
 * @param {string[]} sources
 * @param {string[]} declarations
 */
async function writeTypes(folder, sources, declarations) {
  const definitions = sources.flatMap((source) => checked(folder, source).document.definitions);
  // A fragment comes with each operation that uses it.
  const distinct = [...new Map(definitions.map((definition) => [print(definition), definition])).values()];
  const filename = `${folder}/operations.d.ts`;
  const types = await codegen({
    filename,
    schema: parse(SDL),
    documents: [{ document: { kind: Kind.DOCUMENT, definitions: distinct } }],
    config: CONFIG,
    plugins: [{ operations: {} }],
    pluginMap: { operations: plugin },
  });
  const header = 'import type { Operation } from "../client/graphql.js";';
  writeFileSync(new URL(filename, ROOT), [header, types, ...declarations, ""].join("\n"));
}

for (const folder of ["web/client", "web/ui", "web/app"]) {
  /** @type {Record<string, string>} */
  const operations = await import(new URL(`${folder}/operations.js`, ROOT).href);
  const declarations = Object.entries(operations).map(([name, source]) => {
    const { type } = checked(folder, source);
    return `export const ${name}: Operation<${type}, ${type}Variables>;`;
  });
  await writeTypes(folder, Object.values(operations), declarations);
}

// The GraphiQL page is one inline script, which can import nothing. A browser test validates its examples.
const page = readFileSync(new URL("web/graphiql/main.js", ROOT), "utf8");
await writeTypes("web/graphiql", page.match(/(?<=\/\* GraphQL \*\/ `)[^`]*/g) ?? [], []);
