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

const file = String(process.argv[2]);
const module = binaryen.readBinary(readFileSync(file));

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
