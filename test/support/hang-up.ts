// A worker that owns a loopback port, hangs up on everyone, and posts the port's number.
const server = Bun.listen({
  hostname: "127.0.0.1",
  port: 0,
  socket: { open: (socket) => void socket.terminate(), data() {} },
});
postMessage(server.port);
