import { once } from "node:events";
import { connect } from "node:net";
import { JsonLines } from "../../native-host/src/client/framing.ts";

/** A bare connection to a host, for frames that no client of ours would send. */
export async function rawSocket(path, framing = new JsonLines()) {
  const socket = connect(path).on("error", () => {});
  await once(socket, "connect");
  const frames = [];
  socket.on("data", (chunk) => {
    for (const bytes of framing.cut(chunk, () => Number.POSITIVE_INFINITY)) frames.push(framing.decode(bytes));
    socket.emit("frames");
  });
  const next = async () => {
    while (frames.length === 0) await once(socket, "frames");
    return frames.shift();
  };
  const send = (frame) =>
    socket.write(typeof frame === "string" || Buffer.isBuffer(frame) ? frame : framing.encode(frame));
  return {
    socket,
    closed: new Promise((resolve) => socket.on("close", resolve)),
    send,
    next,
    ask(frame) {
      send(frame);
      return next();
    },
  };
}

export async function admittedSocket({ socket, token }, framing = undefined) {
  const wire = await rawSocket(socket, framing);
  await wire.ask({ id: 0, method: "system.handshake", params: { token } });
  return wire;
}
