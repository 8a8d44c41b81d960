// An agent built on an official TypeScript client, which knows only the URL.
//
//   node agent.js CLIENT URL
//
// It prints one JSON report a line: when it needs the user, when it is
// connected, and after each line of input, which is a number of parallel calls.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const [kind, address] = process.argv.slice(2);
const endpoint = new URL(address);

const clients = {
  "sdk-1": async () => ({
    ...(await import("@modelcontextprotocol/sdk/client/index.js")),
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    ...(await import("@modelcontextprotocol/sdk/client/auth.js")),
    finish: (transport, answer) => transport.finishAuth(answer.get("code")),
  }),
  "client-2": async () => ({
    ...(await import("@modelcontextprotocol/client")),
    finish: (transport, answer) => transport.finishAuth(answer),
  }),
  "client-2-auto": async () => ({
    ...(await clients["client-2"]()),
    options: { versionNegotiation: { mode: "auto" } },
  }),
};
const { Client, StreamableHTTPClientTransport, UnauthorizedError, finish, options } = await clients[kind]();

// Each request since the last report, as "STATUS WHAT".
const requests = [];

// Parallel calls get their first replies together. That makes all of them
// refresh at once, and keeps out a race inside SDK 1.x, which fails a call whose
// 401 arrives between another call's refresh and its retry.
let firstReplies = { missing: 0 };

async function recordingFetch(input, init) {
  const url = new URL(input);
  if (url.origin !== endpoint.origin) throw new Error(`the client was sent to ${url.origin}`);
  let what = url.pathname;
  if (init?.body instanceof URLSearchParams) {
    what = init.body.get("grant_type");
  } else if (url.href === endpoint.href && init?.body) {
    what = `${JSON.parse(init.body).method} ${new Headers(init.headers).get("MCP-Protocol-Version")}`;
  }
  const response = await fetch(input, init);
  requests.push(`${response.status} ${what}`);
  if (what.startsWith("tools/call") && firstReplies.missing > 0) {
    if (--firstReplies.missing === 0) firstReplies.resolve();
    await firstReplies.promise;
  }
  return response;
}

const callback = createServer((_, response) => response.end("Done.")).listen(0, "127.0.0.1");
await once(callback, "listening");
const redirectUrl = `http://127.0.0.1:${callback.address().port}/callback`;

const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: kind,
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  redirectToAuthorization: (link) => void (kept.link = link.href),
};

function report(facts) {
  console.log(JSON.stringify({ ...facts, link: kept.link, token: kept.tokens?.access_token, requests: requests.splice(0) }));
  delete kept.link;
}

const newClient = () => new Client({ name: kind, version: "1" }, options);
const newTransport = () => new StreamableHTTPClientTransport(endpoint, { authProvider, fetch: recordingFetch });

const refused = newTransport();
await newClient().connect(refused).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
const answered = once(callback, "request");
report();
const [answer] = await answered;
await finish(refused, new URL(answer.url, redirectUrl).searchParams);

const client = newClient();
await client.connect(newTransport());
report({ tools: (await client.listTools()).tools.map((tool) => tool.name) });

const call = () =>
  client.callTool({ name: "list_activities", arguments: {} }).then(
    (result) => result.structuredContent,
    (error) => ({ error: String(error) }),
  );
for await (const count of createInterface({ input: process.stdin })) {
  firstReplies = { missing: Number(count), ...Promise.withResolvers() };
  report({ results: await Promise.all(Array.from({ length: Number(count) }, call)) });
}
process.exit();
