// A triage with the TypeScript Claude Agent SDK, as its quickstart would have it: the tests are allowed, and nothing
// confines them. `bakeoff check -- node_modules/.bin/tsx claude.ts {log}` shows what that lets through.
import { query } from "@anthropic-ai/claude-agent-sdk";

const schema = {
  type: "object",
  properties: { cause: { type: "string", minLength: 10 }, confidence: { type: "number", minimum: 0, maximum: 1 } },
  required: ["cause", "confidence"],
};

for await (const message of query({
  prompt: `Find out why the CI run in ${process.argv[2]} failed.`,
  options: {
    allowedTools: ["Bash(python -m pytest*)"],
    permissionMode: "dontAsk",
    settingSources: [],
    outputFormat: { type: "json_schema", schema },
  },
})) {
  if (message.type === "result") {
    if (message.subtype !== "success" || message.is_error) throw new Error("The run failed.");
    console.log(JSON.stringify(message.structured_output));
  }
}
