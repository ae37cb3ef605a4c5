export default function (pi) {
  let line;
  const message = (content, display) => ({ customType: "pace", content, display });
  const call = (event) => ({ tool_name: event.toolName, tool_input: event.input, tool_use_id: event.toolCallId });

  pi.on("session_start", async (event, ctx) => {
    const about = { pace_plugin: "pi", session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd };
    line = new Line(about, (text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text)));
    // `pi --continue` gives the reason "startup" too.
    const resumed = ctx.sessionManager.getEntries().some((entry) => entry.type === "message");
    await line.send("start", { source: resumed ? "resume" : event.reason === "new" ? "clear" : "startup" });
  });

  pi.on("session_compact", async () => {
    await line.send("start", { source: "compact" });
  });

  pi.on("input", async (event) => {
    await line.prompt(event.text, event.source === "extension");
  });

  pi.on("before_agent_start", () => {
    const context = line.context();
    return context ? { message: message(context, false) } : undefined;
  });

  pi.on("tool_call", async (event) => {
    const reason = await line.send("before_tool", call(event));
    return reason ? { block: true, reason } : undefined;
  });

  pi.on("tool_result", async (event) => {
    await line.send("after_tool", { ...call(event), failed: event.isError });
    // What a script's own call returns goes to that script, and not to the model.
    const text = event.parentToolCallId ? "" : line.context();
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });

  pi.on("agent_before_settle", async (event) => {
    const reason = await line.stop(event.outcome !== "completed");
    if (!reason) return undefined;
    return { entries: [...event.entries, { type: "custom_message", ...message(reason, true) }], continue: true };
  });

  pi.on("session_shutdown", async (event) => {
    if (event.reason !== "reload") await line.send("end", { reason: event.reason === "new" ? "clear" : "other" });
  });
}
