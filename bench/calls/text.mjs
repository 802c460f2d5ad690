// The benchmark's messages: generated from a seed, or taken from the public data.
import { longChat } from "../long-chat.mjs";
import { memDaily } from "../recall-sets.mjs";

/** @typedef {"en" | "zh"} Language */

const COMMON = {
  en: `the a to of and for with in on that is was can should we you it invoice garden flight doctor budget recipe meeting
    contract laptop holiday school insurance kitchen train report camera tennis mortgage passport warehouse customer deadline
    painting server wedding bicycle supplier concert printer check move order cancel compare repair book plan send review`,
  zh: `的 了 在 是 和 我们 可以 需要 这个 已经 因为 所以 发票 花园 航班 医生 预算 菜谱 会议 合同 电脑 假期 学校 保险 厨房 火车 报告
    相机 网球 房贷 护照 仓库 客户 期限 油画 服务器 婚礼 自行车 供应商 音乐会 打印机 检查 搬运 订购 取消 比较 修理 预订 计划 发送`,
};
/** Rare words are spelt with these. */
const SYLLABLES = {
  en: "ba co di fen gor hal ki lum mar nes ol pra quin ros sta tur ven wil yar zel".split(" "),
  zh: [..."山水风云海林江河石木金银铜铁东西南北春夏秋冬红黄蓝绿白黑龙虎马牛羊鹿松竹梅兰"],
};
const RARE_WORDS = 50_000;
/** The words of a user's message and of an answer. */
const LENGTHS = [20, 60];
/** The data's messages are repeated past this many. */
const MOST_READ = 20_000;

/** Common words, mixed with a long tail of rare ones. @param {Language} language */
function generated(language) {
  const [common, syllables] = [COMMON[language].split(/\s+/), SYLLABLES[language]];
  const [space, stop] = language === "en" ? [" ", ". "] : ["", "。"];
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  /** @param {number} number @returns {string} */
  const spell = (number) =>
    number ? syllables[number % syllables.length] + spell(Math.floor(number / syllables.length)) : "";
  const word = () =>
    random() < 0.75
      ? common[Math.floor(random() ** 2 * common.length)]
      : spell(50 + Math.floor(random() ** 3 * RARE_WORDS));
  const sentence = () => Array.from({ length: 10 }, word).join(space) + stop;
  return (/** @type {number} */ nth) =>
    Array.from({ length: (LENGTHS[nth % 2] ?? 0) / 10 }, sentence)
      .join("")
      .trim();
}

/** @param {string} data @param {Language} language @param {number} wanted */
function published(data, language, wanted) {
  const length = Math.min(wanted, MOST_READ);
  const messages = language === "en" ? longChat(data, length) : memDaily(data).next().value.threads.flat();
  return (/** @type {number} */ nth) => String(messages[nth % messages.length].content);
}

/**
 * A function that gives the next `count` messages of one long exchange between a user and an assistant.
 * @param {Language} language
 * @param {number} wanted about how many will be asked for
 * @param {string} [data] the data folder
 */
export function messageSource(language, wanted, data) {
  const text = data ? published(data, language, wanted) : generated(language);
  let nth = 0;
  /** @type {(count: number) => import("./steps.mjs").Message[]} */
  return (count) =>
    Array.from({ length: count }, () => ({ role: nth % 2 ? "assistant" : "user", content: text(nth++) }));
}
