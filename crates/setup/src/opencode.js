// Puts each of opencode's tool calls to Shutgate. `shutgate setup` writes this file anew.
import { spawn } from "node:child_process";
import { homedir } from "node:os";

/** @type {{hook: string, notices: string[], seconds: number}} */
const SETUP = { hook: "", notices: [], seconds: 0 };

/**
 * Resolves only if the hook ran and passed the call.
 * @param {object} payload
 * @returns {Promise<void>}
 */
function consult(payload) {
  return new Promise((resolve, reject) => {
    const hook = SETUP.hook.replace(/^~/, () => homedir());
    const fault = `shutgate: blocked, because ${hook} is missing or was killed. The owner can fix it by running: shutgate setup`;
    const scope = SETUP.hook.startsWith("~") ? ["project"] : [];
    const child = spawn(hook, ["opencode", ...scope], { stdio: ["pipe", "ignore", "pipe"], timeout: SETUP.seconds * 1000 });
    let reason = "";
    child.on("error", () => reject(new Error(fault)));
    child.on("close", (code) => (code === 0 ? resolve() : reject(new Error((code === 2 && reason.trim()) || fault))));
    child.stderr.setEncoding("utf8").on("data", (text) => (reason += text));
    // The hook may refuse before it has read everything.
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  });
}

/** @param {{directory: string}} context */
export const Shutgate = async ({ directory }) => ({
  /**
   * Throwing stops the call, and the model reads the message.
   * @param {{tool: string, sessionID: string}} call
   * @param {{args: unknown}} input
   */
  "tool.execute.before": ({ tool, sessionID }, { args }) =>
    consult({
      hook_event_name: "tool.execute.before",
      session_id: sessionID,
      cwd: directory,
      tool_name: tool,
      tool_input: args ?? {},
    }),

  /** @param {{tool: string, sessionID: string, args: unknown}} call */
  "tool.execute.after": ({ tool, sessionID, args }) =>
    consult({
      hook_event_name: "tool.execute.after",
      session_id: sessionID,
      cwd: directory,
      tool_name: tool,
      tool_input: args ?? {},
    }).catch(() => {}),

  /** @param {{event: {type: string, properties: {sessionID?: string, info?: {id: string}}}}} notice */
  event: async ({ event: { type, properties } }) => {
    if (SETUP.notices.includes(type)) {
      const session = properties.sessionID ?? properties.info?.id;
      await consult({ hook_event_name: type, session_id: session, cwd: directory }).catch(() => {});
    }
  },
});
