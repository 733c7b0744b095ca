// A modbus-serial server. Each line of input is a command in JSON, answered by one line.
const { ServerTCP } = require("modbus-serial");
const readline = require("readline");

const state = JSON.parse(process.argv[3]); // unit -> address -> value
// refusal: an exception's code, or "silence". ignores: function -> "silence" or "acknowledgement".
// most: the largest value that it takes. lag: ms until a write shows.
const { refusal = 2, ignores = {}, most = 0xffff, lag = 0 } = JSON.parse(process.argv[4]);
const seen = { writes: [], reads: 0, functions: [] };
const silence = () => new Promise(() => {});
let asked; // the latest request's function

function refuse() {
  if (refusal === "silence") return silence();
  throw { modbusErrorCode: refusal, msg: "Refused" };
}

function read(address, count, unit) {
  seen.reads += 1;
  if (!(unit in state)) return silence(); // a dead unit behind a gateway
  const values = Array.from({ length: count }, (_, n) => state[unit][address + n]);
  return values.includes(undefined) ? refuse() : values;
}

const vector = {
  getHoldingRegister: (address, unit) => {
    const values = read(address, 1, unit);
    return Array.isArray(values) ? values[0] : values;
  },
  getMultipleHoldingRegisters: read,
  setRegister: (address, value, unit) => {
    seen.functions.push(asked);
    if (!(unit in state) || ignores[asked] === "silence") return silence();
    if (ignores[asked]) return;
    if (!(address in state[unit]) || value > most) return refuse();
    const apply = () => (state[unit][address] = value);
    lag ? setTimeout(apply, lag) : apply();
    seen.writes.push([address, value]);
  },
};
const server = new ServerTCP(vector, { host: "127.0.0.1", port: +process.argv[2], unitID: 255 });
server._server.on("connection", (x) => x.prependListener("data", (frame) => (asked = frame[7])));
server.on("socketError", () => {});
server.on("initialized", () => console.log("{}"));
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  Object.assign(state[1], JSON.parse(line));
  console.log(JSON.stringify({ ...seen, registers: state[1] }));
}).on("close", () => process.exit());
