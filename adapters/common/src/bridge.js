// Written by `pace init`. It passes this host's events to the pace program, which makes every decision.
import { execFile } from "node:child_process";

const PACE = "pace";
const MISSING =
  "This project uses pace, which is not installed, so nothing is enforced. To install it, run: uv tool install pace-py";

let sent = 0;
let toldMissing = false;

/** One conversation's line to pace. `about` has the fields that all its events share. */
class Line {
  constructor(about, notify) {
    Object.assign(this, { about, notify, unsaid: [], held: false });
  }

  /** Sends an event, and gives the reason if pace refuses. It never throws, since that would block the tool. */
  async send(event, fields = {}) {
    // The number tells a repeated event from one that a second copy of this plugin delivers.
    const number = `${process.pid}-${(sent += 1)}`;
    const reply = await run({ ...this.about, ...fields, hook_event_name: event, number });
    const { additionalContext, permissionDecisionReason } = reply.hookSpecificOutput ?? {};
    if (additionalContext) this.unsaid.push(additionalContext);
    if (reply.systemMessage) this.notify(reply.systemMessage);
    return permissionDecisionReason ?? reply.reason;
  }

  /** A prompt has come, which begins a turn. */
  prompt(prompt, automatic) {
    this.held = false;
    return this.send("prompt", { prompt, automatic });
  }

  /** The agent wants to end its turn. Gives the reason if it must go on. */
  async stop(aborted) {
    const reason = await this.send("stop", { aborted, stop_hook_active: this.held });
    this.held = Boolean(reason);
    return reason;
  }

  /** What pace has for the model since it last could be told. */
  context() {
    return this.unsaid.splice(0).join("\n\n");
  }
}

function run(payload) {
  return new Promise((resolve) => {
    const child = execFile(PACE, ["hook"], { timeout: 30_000, windowsHide: true }, (error, output) => {
      if (error?.code === "ENOENT") {
        resolve(toldMissing ? {} : { systemMessage: MISSING });
        toldMissing = true;
        return;
      }
      try {
        if (error) throw error;
        resolve(JSON.parse(output || "{}"));
      } catch (cause) {
        resolve({ systemMessage: `pace could not check this step: ${cause.message}. Run \`pace doctor\`.` });
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

