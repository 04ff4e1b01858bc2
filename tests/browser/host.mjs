// A host app's page, on another origin than the server's.

import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Serves `body` with `headers` at every path but those of `routes`, which maps a path to a handler of `node:http`.
 * A test sets those three and `lang`, and `reset` puts them back. `script` gives the URL of the widget's module.
 */
export async function serveHost(script) {
  const blank = () => ({ body: "", lang: "en", headers: {}, routes: {} });
  const listener = createServer((request, response) => {
    const route = host.routes[request.url.split("?")[0]];
    if (route) return route(request, response);
    response
      .writeHead(200, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store", ...host.headers })
      .end(
        `<!doctype html><html lang="${host.lang}"><title>Host</title><script type="module" src="${script()}"></script>${host.body}`,
      );
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  const host = {
    ...blank(),
    origin: `http://127.0.0.1:${listener.address().port}`,
    reset: () => Object.assign(host, blank()),
  };
  return host;
}
