// node shrink.mjs <file.wasm>: optimises a module in place with Binaryen, for its size once gzipped.
import { readFileSync, writeFileSync } from "node:fs";
import binaryen from "binaryen";

// These never return. They format a message that nothing prints in WebAssembly, and then trap.
const PANICS = new RegExp(
  `^(${[
    "(core|std)::panicking::(panic|assert_failed|unreachable)",
    "core::(option|result)::(unwrap|expect)_failed",
    "core::(slice|str)::.*_fail\\b",
    "core::cell::panic_",
    "alloc::(raw_vec::(handle_error|capacity_overflow)|alloc::handle_alloc_error)",
  ].join("|")})(?!_count)`,
);

/**
 * Zeroes each `core::panic::Location` (a path's address and length, a line and a column) and its path. Only panic
 * messages read them, and the paths would name the machine that made the build.
 * @param {Buffer} binary
 */
function eraseLocations(binary) {
  const unchanged = binaryen.readBinary(binary);
  /** Binaryen's own types lag behind these methods. @type {(method: string, ...args: unknown[]) => ReturnType<typeof Reflect.get>} */
  const call = (method, ...args) => Reflect.get(unchanged, method).apply(unchanged, args);
  /** @type {{ offset: number, bytes: Buffer }[]} */
  const segments = [];
  for (let index = 0; index < call("getNumDataSegments"); index++) {
    const { offset, data } = call("getDataSegmentInfo", call("getDataSegmentByIndex", index));
    const at = binary.lastIndexOf(Buffer.from(data));
    if (offset !== null && data.byteLength >= 64)
      segments.push({ offset, bytes: binary.subarray(at, at + data.byteLength) });
  }
  unchanged.dispose();
  /** @type {Buffer[]} */
  const erased = [];
  for (const { offset, bytes } of segments) {
    for (let at = -offset & 3; at + 16 <= bytes.length; at += 4) {
      const [address = 0, length = 0, line = 0, column = 0] = [0, 4, 8, 12].map((field) =>
        bytes.readUInt32LE(at + field),
      );
      const home = segments.find(
        (other) => address >= other.offset && address + length < other.offset + other.bytes.length,
      );
      const path =
        length < 300 &&
        line > 0 &&
        column > 0 &&
        home?.bytes.subarray(address - home.offset, address - home.offset + length + 1);
      if (path && path.toString("latin1").endsWith(".rs\0")) erased.push(path, bytes.subarray(at, at + 16));
    }
  }
  for (const bytes of erased) bytes.fill(0);
}

const file = String(process.argv[2]);
const binary = readFileSync(file);
eraseLocations(binary);
const module = binaryen.readBinary(binary);

// What rustc turns on by default for the target, and the SIMD of .cargo/config.toml.
const { BulkMemory, BulkMemoryOpt, Multivalue, MutableGlobals, NontrappingFPToInt, ReferenceTypes, SignExt, SIMD128 } =
  binaryen.Features;
module.setFeatures(
  BulkMemory | BulkMemoryOpt | Multivalue | MutableGlobals | NontrappingFPToInt | ReferenceTypes | SignExt | SIMD128,
);

// Trapping at once lets the optimiser drop the messages' arguments at every bounds check.
for (let index = 0; index < module.getNumFunctions(); index++) {
  const { name, body } = binaryen.getFunctionInfo(module.getFunctionByIndex(index));
  if (body && PANICS.test(name.replace(/\[[0-9a-f]+\]/g, ""))) {
    Reflect.get(binaryen, "Function").setBody(module.getFunctionByIndex(index), module.unreachable());
  }
}

binaryen.setOptimizeLevel(2);
binaryen.setShrinkLevel(2);
// gzip matches only nearby bytes, so it pays to keep functions whole and copies of a generic side by side.
binaryen.setOneCallerInlineMaxSize(20);
module.optimize();
module.runPasses(["reorder-functions-by-name", "strip-debug", "strip-producers"]);
writeFileSync(file, module.emitBinary());
