// node bench/kills.mjs [kills]: kills a process in the middle of writing to a file vault, 500 times by default.
import { killWhileWriting } from "../tests/stores/vault-kills.mjs";
import { scratchFolder } from "../tests/support/scratch.mjs";

const kills = Number(process.argv[2] ?? 500);
const writes = await killWhileWriting(scratchFolder(), kills);
console.log(`${kills} kills: the vault opened each time, and all ${writes} acknowledged writes were found.`);
