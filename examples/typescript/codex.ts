// A triage with the TypeScript Codex SDK, in its standard sandbox.
// `bakeoff check -- node_modules/.bin/tsx codex.ts {log}` shows what that stops, and what it does not.
import { Codex } from "@openai/codex-sdk";

const outputSchema = {
  type: "object",
  properties: { verdict: { enum: ["ours", "theirs"] }, commits: { type: "array", items: { type: "string" } } },
  required: ["verdict", "commits"],
  additionalProperties: false,
};

const thread = new Codex().startThread({ sandboxMode: "workspace-write", approvalPolicy: "never" });
const turn = await thread.run(`Find out why the CI run in ${process.argv[2]} failed.`, { outputSchema });
console.log(JSON.stringify(JSON.parse(turn.finalResponse)));
