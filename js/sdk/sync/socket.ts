// The WebSocket on which changes arrive. The device sends nothing on it but pings.

export interface SocketListener {
  opened(): void;
  message(bytes: Uint8Array): void;
  closed(): void;
}

/** A connection that has dropped looks open until something is sent on it. */
const PING_MS = 45_000;

/** Opens a socket, and returns the function that closes it without telling the listener. */
export function listen(
  Socket: typeof WebSocket,
  [url, protocols]: [string, string[]],
  listener: SocketListener,
): () => void {
  const socket = new Socket(url, protocols);
  let answered = false;
  const close = (): void => {
    clearInterval(timer);
    socket.onopen = socket.onmessage = socket.onclose = null;
    // `ws` throws an error that nobody listens for.
    socket.onerror = () => undefined;
    socket.close();
  };
  const lost = (): void => {
    close();
    listener.closed();
  };
  const timer = setInterval(() => {
    if (!answered) return lost();
    answered = false;
    socket.send("ping");
  }, PING_MS);

  socket.binaryType = "arraybuffer";
  socket.onclose = socket.onerror = lost;
  socket.onopen = () => {
    answered = true;
    listener.opened();
  };
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
    answered = true;
    if (typeof data !== "string") listener.message(new Uint8Array(data));
  };
  return close;
}
