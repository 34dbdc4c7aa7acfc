// Prints what a daemon hears: node subscribe.js [ENDPOINT [LABEL]]
import { decode } from "@msgpack/msgpack";
import { Subscriber } from "zeromq";

const [endpoint = "tcp://127.0.0.1:5577", label] = process.argv.slice(2);
const socket = new Subscriber();
socket.subscribe(label ? `detection\0${label.normalize("NFC")}\0` : "detection\0");
socket.connect(endpoint);

for await (const [, body] of socket) {
  const event = decode(body);
  if (event.version !== 1) throw new Error(`cannot read wire format ${event.version}`);
  console.log(`${event.daemon} heard "${event.label}" at ${event.start} s, confidence ${event.confidence}`);
}
