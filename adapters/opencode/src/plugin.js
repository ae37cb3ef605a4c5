export const Pace = async ({ client, directory }) => {
  const lines = new Map();
  const created = new Set();
  const aborted = new Set();

  function notify(message) {
    // Only `opencode run` and `opencode serve` have no interface to draw over.
    if (process.argv.some((word) => word === "run" || word === "serve")) console.error(message);
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }

  /** A subagent has a session of its own, and pace knows it by the one that the person started. */
  async function open(id) {
    const parent = (await client.session.get({ path: { id } }).catch(() => ({}))).data?.parentID;
    const who = parent ? { session_id: (await lineOf(parent)).about.session_id, agent_id: id } : { session_id: id };
    const line = new Line({ pace_plugin: "opencode", cwd: directory, ...who }, notify);
    await line.send("start", { source: created.delete(id) ? "startup" : "resume" });
    return line;
  }

  function lineOf(id) {
    if (!lines.has(id)) lines.set(id, open(id));
    return lines.get(id);
  }

  /** OpenCode cannot hold a stop, so the reason begins another turn. */
  async function onIdle(id) {
    const line = await lineOf(id);
    line.hold = line.stop(aborted.delete(id));
    const text = await line.hold;
    if (!text) return;
    const { agent, model } = line.latest ?? {};
    await client.session.promptAsync({
      path: { id },
      body: { agent, model, parts: [{ type: "text", text, synthetic: true }] },
    });
  }

  const call = (input, args) => ({ tool_name: input.tool, tool_input: args, tool_use_id: input.callID });

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const line = await lineOf(sessionID);
      line.latest = message;
      aborted.delete(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length > 0) await line.prompt(typed.map((part) => part.text).join("\n"), false);
      const text = line.context();
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}pace`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async (input, { args }) => {
      const reason = await (await lineOf(input.sessionID)).send("before_tool", call(input, args));
      if (reason) throw new Error(reason);
    },

    "tool.execute.after": async (input, result) => {
      const line = await lineOf(input.sessionID);
      await line.send("after_tool", { ...call(input, input.args), failed: Boolean(result?.metadata?.exit) });
      if (typeof result?.output === "string" && line.unsaid.length > 0) result.output += `\n\n${line.context()}`;
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = (await lineOf(sessionID)).about.session_id;
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id;
      if (type === "session.created") created.add(id);
      if (!lines.has(id)) return;
      if (type === "session.error") aborted.add(id);
      if (type === "session.compacted") await (await lineOf(id)).send("start", { source: "compact" });
      if (type === "session.idle") await onIdle(id).catch(() => {});
    },

    dispose: async () => {
      for (const line of await Promise.all(lines.values())) {
        const hold = await line.hold;
        if (hold) notify(`pace: OpenCode ended although its stop was held. ${hold}`);
        if (!line.about.agent_id) await line.send("end");
      }
    },
  };
};
