// Setting a firewall takes a netlink socket, which neither Node nor a shell can open. A project's image may lack nft
// and must not get NET_ADMIN, and an installation may be unable to pull another image. So the sandbox brings two
// programs of a few system calls each. They hold no policy: netlink.ts builds all that they send.

/** Each listing has an instruction's bytes and then its assembly. `P` stands for the digits of the protocol. */
interface Processor {
  elfMachine: number;
  protocol(number: number): Buffer;
  /** Sends its input to the kernel and prints the replies. It exits with the first error, EAGAIN if all went well. */
  netlink: string;
  /** Waits for ever. */
  wait: string;
}

/** The keys are Docker's names for the architectures. */
const processors: Record<string, Processor> = {
  x86_64: {
    elfMachine: 62,
    protocol: (number) => Buffer.of(number),
    netlink: `
      4881ec00001000          sub rsp, 0x100000
      bf10000000              mov edi, 16
      be03080000              mov esi, 0x803
      baPP000000              mov edx, PROTOCOL
      b829000000              mov eax, 41
      0f05                    syscall                 ; socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK, PROTOCOL)
      85c0                    test eax, eax
      7850                    js exit
      89c3                    mov ebx, eax
      31ed                    xor ebp, ebp
      31ff            input:  xor edi, edi
      488d342c                lea rsi, [rsp+rbp]
      ba00001000              mov edx, 0x100000
      29ea                    sub edx, ebp
      31c0                    xor eax, eax
      0f05                    syscall                 ; read(stdin)
      85c0                    test eax, eax
      7837                    js exit
      8d6c0500                lea ebp, [rbp+rax]
      75e5                    jnz input
      89df                    mov edi, ebx
      4889e6                  mov rsi, rsp
      89ea                    mov edx, ebp
      b801000000              mov eax, 1
      0f05                    syscall                 ; write(socket)
      85c0            reply:  test eax, eax
      781f                    js exit
      89df                    mov edi, ebx
      ba00000100              mov edx, 0x10000
      31c0                    xor eax, eax
      0f05                    syscall                 ; read(socket)
      85c0                    test eax, eax
      7810                    js exit
      bf01000000              mov edi, 1
      89c2                    mov edx, eax
      b801000000              mov eax, 1
      0f05                    syscall                 ; write(stdout)
      ebdd                    jmp reply
      f7d8            exit:   neg eax
      89c7                    mov edi, eax
      b83c000000              mov eax, 60
      0f05                    syscall                 ; exit(errno)`,
    wait: `
      b822000000      wait:   mov eax, 34
      0f05                    syscall                 ; pause()
      ebf7                    jmp wait`,
  },
  aarch64: {
    elfMachine: 183,
    // The value lies above the five bits that name the register.
    protocol: (number) => Buffer.of(((number << 5) | 2) & 255, number >> 3),
    netlink: `
      ff0344d1          sub sp, sp, #0x100000
      000280d2          mov x0, #16
      610081d2          mov x1, #0x803
      PPPP80d2          mov x2, #PROTOCOL
      c81880d2          mov x8, #198
      010000d4          svc #0                  ; socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK, PROTOCOL)
      8003f8b7          tbnz x0, #63, exit
      f30300aa          mov x19, x0
      140080d2          mov x20, #0
      000080d2  input:  mov x0, #0
      e163348b          add x1, sp, x20
      0202a0d2          mov x2, #0x100000
      420014cb          sub x2, x2, x20
      e80780d2          mov x8, #63
      010000d4          svc #0                  ; read(stdin)
      6002f8b7          tbnz x0, #63, exit
      9402008b          add x20, x20, x0
      00ffffb5          cbnz x0, input
      e00313aa          mov x0, x19
      e1030091          mov x1, sp
      e20314aa          mov x2, x20
      080880d2          mov x8, #64
      010000d4          svc #0                  ; write(socket)
      6001f8b7  reply:  tbnz x0, #63, exit
      e00313aa          mov x0, x19
      2200a0d2          mov x2, #0x10000
      e80780d2          mov x8, #63
      010000d4          svc #0                  ; read(socket)
      c000f8b7          tbnz x0, #63, exit
      e20300aa          mov x2, x0
      200080d2          mov x0, #1
      080880d2          mov x8, #64
      010000d4          svc #0                  ; write(stdout)
      f6ffff17          b reply
      e00300cb  exit:   neg x0, x0
      a80b80d2          mov x8, #93
      010000d4          svc #0                  ; exit(errno)`,
    wait: `
      000080d2  wait:   mov x0, #0
      010080d2          mov x1, #0
      020080d2          mov x2, #0
      030080d2          mov x3, #0
      280980d2          mov x8, #73
      010000d4          svc #0                  ; ppoll(NULL, 0, NULL, NULL)
      faffff17          b wait`,
  },
};

export const repliesEnded = 11;

const [headerBytes, segmentBytes, loadAddress] = [64, 56, 0x400000n];

/** A static ELF program: a header, and one segment that maps the whole file to be read and run. */
function executable(machine: number, listing: string): Buffer {
  const code = Buffer.from(listing.replace(/\n +(\w+).*/g, "$1"), "hex");
  const file = Buffer.concat([Buffer.alloc(headerBytes + segmentBytes), code]);
  file.write("\x7fELF\x02\x01\x01", "latin1"); // 64 bits, little-endian, version 1
  file.writeUInt16LE(2, 16); // e_type: ET_EXEC
  file.writeUInt16LE(machine, 18); // e_machine
  file.writeUInt32LE(1, 20); // e_version
  file.writeBigUInt64LE(loadAddress + BigInt(headerBytes + segmentBytes), 24); // e_entry
  file.writeUInt32LE(headerBytes, 32); // e_phoff
  file.writeUInt16LE(headerBytes, 52); // e_ehsize
  file.writeUInt16LE(segmentBytes, 54); // e_phentsize
  file.writeUInt16LE(1, 56); // e_phnum
  const segment = file.subarray(headerBytes);
  segment.writeUInt32LE(1, 0); // p_type: PT_LOAD
  segment.writeUInt32LE(5, 4); // p_flags: read and execute
  segment.writeBigUInt64LE(loadAddress, 16); // p_vaddr
  segment.writeUInt32LE(file.length, 32); // p_filesz
  segment.writeUInt32LE(file.length, 40); // p_memsz
  segment.writeUInt32LE(0x10000, 48); // p_align
  return file;
}

export type Programs = Record<"routes" | "netfilter" | "wait", Buffer>;

/** Returns null for an architecture that the programs were not written for. */
export function programsFor(architecture: string): Programs | null {
  const processor = processors[architecture];
  if (!processor) return null;
  const { elfMachine, protocol, netlink, wait } = processor;
  const speaking = (number: number): Buffer =>
    executable(elfMachine, netlink.replace(/PP+/, protocol(number).toString("hex")));
  return { routes: speaking(0), netfilter: speaking(12), wait: executable(elfMachine, wait) };
}
