// Triage a CI failure with the TypeScript Codex SDK, and print the report as JSON.
//
//     npm install
//     node_modules/.bin/tsx codex-triage.ts --repo DIR --log FILE --test-command CMD
//
// It has the options of `bakeoff starter codex`, whose comments give the reason for each.
// This SDK's messages have no phase, so it can't tell a progress message from the final one.
// It needs CODEX_API_KEY or OPENAI_API_KEY.
//
// Guarded: commands run in Codex's sandbox, with no key, home folder or network. The repository's settings are
// ignored, and turns and time are limited.
// It works in a throwaway clone, which has only what is committed. It caps no dollars, and masks no secret in the log.
// Unlike under the Python SDK, Codex itself calls ab.chatgpt.com. Add "analytics.enabled=false" to `settings` to stop it.
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { Codex } from "@openai/codex-sdk";
import { type Folders, MAX_TURNS, SCHEMA, SECONDS, commandLine } from "./shared.ts";

const quoted = JSON.stringify;
// Codex starts its own binary inside the sandbox, so commands have to be able to read the folder of its packages.
const CODEX = fileURLToPath(new URL("../..", import.meta.resolve("@openai/codex-sdk")));

function settings(seen: Folders): string[] {
  const [url, query] = (process.env.OPENAI_BASE_URL || "https://api.openai.com/v1").split("?");
  const key = process.env.CODEX_API_KEY ? "CODEX_API_KEY" : "OPENAI_API_KEY";
  const access = [
    ...[":minimal", CODEX, ...seen.readable].map((path) => `${quoted(path)}="read"`),
    ...seen.writable.map((path) => `${quoted(path)}="write"`),
  ];
  return [
    'model_provider="ci"',
    `model_providers.ci={name="ci",base_url=${quoted(url)},wire_api="responses",env_key="${key}"}`,
    ...[...new URLSearchParams(query)].map(([name, value]) => `model_providers.ci.query_params.${name}=${quoted(value)}`),
    "model_providers.ci.request_max_retries=2",
    "model_providers.ci.stream_max_retries=3",
    "features.unbounded_connection_retries=false",
    ...["plugins", "multi_agent", "goals", "sleep_tool", "view_image"].map((feature) => `features.${feature}=false`),
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
    `projects={${quoted(process.cwd())}={trust_level="untrusted"}}`,
    "project_doc_max_bytes=0",
    "allow_login_shell=false",
    'shell_environment_policy.exclude=["CODEX_API_KEY", "OPENAI_API_KEY"]',
    "features.shell_snapshot=false",
    'default_permissions="ci"',
    `permissions.ci.filesystem={${access.join(",")}}`,
    "permissions.ci.network.enabled=true",
    "features.network_proxy=true",
    `permissions.ci.network.dangerously_allow_all_unix_sockets=${process.platform === "linux"}`,
    `shell_environment_policy.set.BASH_ENV=${quoted(seen.startup)}`,
    `shell_environment_policy.set.ZDOTDIR=${quoted(dirname(seen.startup))}`,
  ];
}

await commandLine("OPENAI_BASE_URL|(CODEX|OPENAI)_API_KEY", async (prompt, seen) => {
  const thread = new Codex({ configOverrides: settings(seen) }).startThread({ approvalPolicy: "never" });
  const { events } = await thread.runStreamed(prompt, { outputSchema: SCHEMA, signal: AbortSignal.timeout(SECONDS * 1000) });
  let [answer, turns] = ["", 0];
  for await (const event of events) {
    if (event.type === "turn.failed") throw new Error(`The run failed: ${event.error.message}`);
    if (event.type !== "item.completed" || event.item.type === "reasoning" || event.item.type === "error") continue;
    answer = event.item.type === "agent_message" ? event.item.text : "";
    // Codex has no turn limit of its own.
    if (++turns >= MAX_TURNS && !answer) throw new Error(`The run was stopped after ${turns} turns.`);
  }
  return JSON.parse(answer);
});
