// Triage a CI failure with the TypeScript Claude Agent SDK, and print the report as JSON.
//
//     npm install
//     node_modules/.bin/tsx claude-triage.ts --repo DIR --log FILE --test-command CMD
//
// It has the options of `bakeoff starter claude`, whose comments give the reason for each. Only `max_buffer_size` has
// no counterpart here. It needs ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN and, on Linux, bubblewrap and socat.
//
// Guarded: commands run in Claude's sandbox, with no key, home folder or network. The repository's settings are
// ignored, and turns, dollars and time are limited.
// It works in a throwaway clone, which has only what is committed. Unlike the starter, it masks no secret in the log.
import { query } from "@anthropic-ai/claude-agent-sdk";
import { MAX_TURNS, SCHEMA, SECONDS, commandLine } from "./shared.ts";

const KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

await commandLine(String.raw`ANTHROPIC_\w+|CLAUDE_CODE_OAUTH_TOKEN`, async (prompt, seen) => {
  const abortController = new AbortController();
  setTimeout(() => abortController.abort(), SECONDS * 1000).unref();
  const messages = query({
    prompt,
    options: {
      abortController,
      tools: ["Bash", "Read", "Grep", "Glob"],
      allowedTools: ["Bash"],
      permissionMode: "dontAsk",
      settingSources: [],
      strictMcpConfig: true,
      verbatimPrompts: true,
      outputFormat: { type: "json_schema", schema: SCHEMA },
      maxTurns: MAX_TURNS,
      maxBudgetUsd: 2,
      includePartialMessages: true,
      additionalDirectories: [seen.inputs],
      // Unlike Python's `env`, this replaces the environment.
      env: {
        ...process.env,
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_MAX_RETRIES: "3",
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
        BASH_DEFAULT_TIMEOUT_MS: String(SECONDS * 1000),
        BASH_MAX_TIMEOUT_MS: String(SECONDS * 1000),
        CLAUDE_ENV_FILE: seen.startup,
      },
      sandbox: {
        enabled: true,
        failIfUnavailable: true,
        allowUnsandboxedCommands: false,
        credentials: { envVars: KEYS.map((name) => ({ name, mode: "deny" })) },
        filesystem: {
          denyRead: ["/"],
          allowRead: [...seen.readable, ...seen.writable],
          allowWrite: seen.writable,
          denyWrite: [seen.inputs],
        },
        network: { allowAllUnixSockets: process.platform === "linux", allowLocalBinding: true },
      },
    },
  });
  let error, report;
  for await (const message of messages) {
    if (message.type === "assistant") error = message.error;
    if (message.type !== "result") continue;
    if (message.subtype !== "success" || message.is_error || error) {
      throw new Error(`The run failed: ${error ?? message.subtype}.`);
    }
    report = message.structured_output;
  }
  return report;
});
