import { isIPv4 } from "node:net";
import { getSystemErrorName } from "node:util";

// Messages to and from the Linux kernel. The numbers are those of <linux/netlink.h>, <linux/rtnetlink.h> and
// <linux/netfilter/nf_tables.h>.

/** What one container may reach. A range is an address, with or without `/bits`. */
export interface Rules {
  /** These override `closed`, for TCP and UDP. */
  allowed: { address: string; port: number }[];
  closed: string[];
}

const flags = { request: 0x1, ack: 0x4, dump: 0x300, create: 0x400, append: 0x800 };
const [errorMessage, doneMessage] = [2, 3];
const families = { inet: 1, ipv4: 2, ipv6: 10 };
const protocols = { tcp: 6, udp: 17, icmpv6: 58 };

const aligned = (length: number): number => (length + 3) & ~3;

function message(type: number, more: number, ...body: Buffer[]): Buffer {
  const whole = Buffer.concat([Buffer.alloc(16), ...body]);
  whole.writeUInt32LE(whole.length, 0);
  whole.writeUInt16LE(type, 4);
  whole.writeUInt16LE(flags.request | more, 6);
  return whole;
}

type Value = Buffer | string | number | Buffer[];

/** Encodes a netlink attribute. A number is written as nftables expects it, and a list as nested attributes. */
function attribute(type: number, value: Value): Buffer {
  if (Array.isArray(value)) return attribute(type | 0x8000, Buffer.concat(value));
  if (typeof value === "string") return attribute(type, Buffer.from(`${value}\0`));
  if (typeof value === "number") return attribute(type, Buffer.from(Int32Array.of(value).buffer).reverse());
  const whole = Buffer.alloc(aligned(4 + value.length));
  whole.writeUInt16LE(4 + value.length, 0);
  whole.writeUInt16LE(type, 2);
  value.copy(whole, 4);
  return whole;
}

/** Numbers the values from 1, as the kernel's lists of attributes do. */
const attributes = (...values: (Value | null)[]): Buffer[] =>
  values.flatMap((value, index) => (value === null ? [] : attribute(index + 1, value)));

/** Splits bytes into messages or attributes. Each starts with its length and its type. */
function* split(bytes: Buffer, lengthBytes: number, headerBytes: number): Generator<[number, Buffer]> {
  for (let at = 0; at < bytes.length; ) {
    const length = Math.max(bytes.readUIntLE(at, lengthBytes), headerBytes);
    yield [bytes.readUInt16LE(at + lengthBytes), bytes.subarray(at + headerBytes, at + length)];
    at += aligned(length);
  }
}

/** Parses a reply into messages. Throws unless the kernel confirmed the whole request. */
export function readReply(bytes: Buffer): [number, Buffer][] {
  const messages = [...split(bytes, 4, 16)];
  const statuses = messages
    .filter(([type]) => type === errorMessage || type === doneMessage)
    .map(([, body]) => body.readInt32LE(0));
  const failure = statuses.find((status) => status < 0);
  if (failure) throw new Error(`the kernel answered ${getSystemErrorName(failure)}`);
  if (statuses.length === 0) throw new Error("the kernel did not answer");
  return messages;
}

function toBytes(address: string): Buffer {
  if (isIPv4(address)) return Buffer.from(address.split(".").map(Number));
  const [head = [], tail = []] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return Buffer.from(groups.map((group) => group.padStart(4, "0")).join(""), "hex");
}

const toAddress = (bytes: Buffer): string =>
  bytes.length === 4 ? bytes.join(".") : bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");

const [getRoutes, localTable, destination] = [26, 255, 1];

export const routesRequest = message(getRoutes, flags.dump, Buffer.alloc(12));

/** Reads a machine's own address ranges from its reply to `routesRequest`. */
export function localRoutes(reply: Buffer): string[] {
  return readReply(reply).flatMap(([, route]) => {
    const [family, bits, , , table] = route;
    if (table !== localTable || (family !== families.ipv4 && family !== families.ipv6)) return [];
    const address = new Map(split(route.subarray(12), 2, 4)).get(destination);
    return address ? `${toAddress(address)}/${bits}` : [];
  });
}

// A rule is a list of expressions. Each loads into, or reads, this register.
const register = 1;
const expression = (name: string, ...values: (Value | null)[]): Buffer =>
  attribute(1, attributes(name, attributes(...values)));
const data = (bytes: Buffer): Buffer[] => attributes(bytes);
const compare = (operation: number, bytes: Buffer): Buffer =>
  expression("cmp", register, operation, data(bytes));
const equals = (bytes: Buffer): Buffer => compare(0, bytes);
const differs = (bytes: Buffer): Buffer => compare(1, bytes);
const masked = (mask: Buffer): Buffer =>
  expression("bitwise", register, register, mask.length, data(mask), data(Buffer.alloc(mask.length)));
const meta = (key: number): Buffer => expression("meta", register, key);
const [networkHeader, transportHeader] = [1, 2];
const load = (header: number, offset: number, length: number): Buffer =>
  expression("payload", register, header, offset, length);

const fromLoopback = [meta(4), equals(Buffer.of(1, 0, 0, 0))];
const toLoopback = [meta(5), equals(Buffer.of(1, 0, 0, 0))];
const ofProtocol = (number: number): Buffer[] => [meta(16), equals(Buffer.of(number))];
const toPort = (port: number): Buffer[] => [
  load(transportHeader, 2, 2),
  equals(Buffer.of(port >> 8, port & 255)),
];
/** Matches ICMPv6 except pings. IPv6 needs it to find its router, and an unprivileged process can send only pings. */
const icmpv6ButPing = [...ofProtocol(protocols.icmpv6), load(transportHeader, 0, 1), differs(Buffer.of(128))];
/** Matches the connection states `established` and `related`. */
const isReply = [expression("ct", register, 0), masked(Buffer.of(6, 0, 0, 0)), differs(Buffer.alloc(4))];

function toRange(range: string): Buffer[] {
  const [address = "", bits = "128"] = range.split("/");
  const bytes = toBytes(address);
  const mask = Buffer.from(bytes.map((_, at) => 0xff00 >> Math.max(0, Math.min(8, Number(bits) - 8 * at))));
  const [family, offset] = bytes.length === 4 ? [families.ipv4, 16] : [families.ipv6, 24];
  return [
    meta(15),
    equals(Buffer.of(family)),
    load(networkHeader, offset, bytes.length),
    masked(mask),
    equals(Buffer.from(bytes.map((byte, at) => byte & mask.readUInt8(at)))),
  ];
}

const verdict = (code: number): Buffer => expression("immediate", 0, attributes(null, attributes(code)));
const [drop, accept] = [verdict(0), verdict(1)];
/** Packets are rejected and not dropped, so that a program fails at once and does not wait for its timeout. */
const [reset, prohibit] = [expression("reject", 1), expression("reject", 2, Buffer.of(3))];

const nftables = 10;
const operations = { newTable: 0, deleteTable: 2, newChain: 3, newRule: 6 };
const table = "beeverforge";

const change = (operation: number, more: number, ...values: (Value | null)[]): Buffer =>
  message((nftables << 8) | operation, more, Buffer.of(families.inet, 0, 0, 0), ...attributes(...values));

function chain(name: string, hook: number | null, rules: Buffer[][]): Buffer[] {
  const hooked = hook === null ? [] : [attributes(hook, 0), null, null, "filter"];
  return [
    change(operations.newChain, flags.create, table, null, name, ...hooked),
    ...rules.map((rule) => change(operations.newRule, flags.create | flags.append, table, name, null, rule)),
  ];
}

/** Builds one transaction that replaces any earlier rules with these. Only replies may come in. */
export function firewallRequest({ allowed, closed }: Rules): Buffer {
  const [input, output, goTo] = [1, 3, -4];
  const refuse = expression("immediate", 0, attributes(null, attributes(goTo, "closed")));
  const batch = (type: number): Buffer => message(type, 0, Buffer.of(0, 0, 0, nftables));
  return Buffer.concat([
    batch(16),
    // A table has to exist to be deleted.
    change(operations.newTable, flags.create, table),
    change(operations.deleteTable, 0, table),
    change(operations.newTable, flags.create | flags.ack, table),
    ...chain("closed", null, [[...ofProtocol(protocols.tcp), reset], [prohibit]]),
    ...chain("input", input, [
      ...[fromLoopback, isReply, icmpv6ButPing].map((match) => [...match, accept]),
      [drop],
    ]),
    ...chain("output", output, [
      ...[toLoopback, icmpv6ButPing].map((match) => [...match, accept]),
      ...allowed.flatMap(({ address, port }) =>
        [protocols.tcp, protocols.udp].map((it) => [
          ...toRange(address),
          ...ofProtocol(it),
          ...toPort(port),
          accept,
        ]),
      ),
      ...closed.map((range) => [...toRange(range), refuse]),
    ]),
    batch(17),
  ]);
}
