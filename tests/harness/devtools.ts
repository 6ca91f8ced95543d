import { once } from "node:events";

/** The test's own way into the browser, beside Tabrein: for what a person or bad luck would do. */
export async function connectDevtools(url) {
  const socket = new WebSocket(url);
  await once(socket, "open");
  const pending = new Map();
  let calls = 0;
  socket.onmessage = ({ data }) => {
    const { id, result, error, method, params } = JSON.parse(data);
    // The browser does not always answer a call whose tab has closed meanwhile.
    if (method === "Target.detachedFromTarget")
      for (const { sessionId, reject } of pending.values())
        if (sessionId === params.sessionId) reject(new Error("the target has closed"));
    if (error) pending.get(id)?.reject(new Error(error.message));
    else pending.get(id)?.resolve(result);
    pending.delete(id);
  };
  const send = (method, params = {}, sessionId = undefined) =>
    new Promise((resolve, reject) => {
      pending.set(++calls, { resolve, reject, sessionId });
      socket.send(JSON.stringify({ id: calls, method, params, sessionId }));
    });
  const targets = async () => (await send("Target.getTargets")).targetInfos;

  async function attach(targetId) {
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    return {
      targetId,
      send: (method, params) => send(method, params, sessionId),
      async evaluate(expression) {
        const { result, exceptionDetails } = await send(
          "Runtime.evaluate",
          { expression, awaitPromise: true, returnByValue: true },
          sessionId,
        );
        if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
        return result.value;
      },
      detach: () => send("Target.detachFromTarget", { sessionId }).catch(() => {}),
    };
  }

  return { send, targets, attach, close: () => socket.close() };
}
