// Firefox does not show a route the body of its request, so there the page repeats the body in a header.

const HEADER = "x-test-body";

/** Runs in the page. */
function repeatBodies(header) {
  const real = window.fetch;
  window.fetch = (url, options) => {
    if (typeof options?.body !== "string" || !String(url).endsWith("/graphql")) return real(url, options);
    const headers = new Headers(options.headers);
    headers.set(header, encodeURIComponent(options.body));
    return real(url, { ...options, headers });
  };
}

/** A route's handler that takes the header off, and gives the handlers after it the body. */
export function restoreBody(route) {
  const { [HEADER]: body, ...headers } = route.request().headers();
  return route.fallback(body === undefined ? {} : { headers, postData: decodeURIComponent(body) });
}

export async function revealBodies(context) {
  await context.addInitScript(repeatBodies, HEADER);
  await context.route("**/graphql", restoreBody);
}
