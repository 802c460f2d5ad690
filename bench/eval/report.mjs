// The eval's table and its decay curves.

/**
 * @typedef {import("./play.mjs").Trial & { case: string, rule: string, arm: string }} Row
 */

const LINES = [
  { arm: "window", label: "Sliding window", colour: "#b45309", dash: "6 4" },
  { arm: "kedge", label: "Kedge", colour: "#0f6cbd", dash: "none" },
];

/** @param {Row[]} rows */
const kept = (rows) => rows.filter((row) => row.kept).length;

/**
 * A Markdown table of the answers that kept their rule.
 * @param {Row[]} rows
 */
export function table(rows) {
  const rules = [...new Set(rows.map((row) => row.rule))];
  const lines = [["Case", "Through", ...rules, "All", "Echoes"], Array(rules.length + 4).fill("---")];
  for (const name of new Set(rows.map((row) => row.case))) {
    for (const { arm, label } of LINES) {
      const cell = rows.filter((row) => row.case === name && row.arm === arm);
      if (cell.length === 0) continue;
      const byRule = rules.map((rule) => cell.filter((row) => row.rule === rule));
      const all = `${kept(cell)}/${cell.length} (${((100 * kept(cell)) / cell.length).toFixed(1)}%)`;
      const echoes = cell.filter((row) => row.echoed).length;
      lines.push([name, label, ...byRule.map((part) => `${kept(part)}/${part.length}`), all, echoes]);
    }
  }
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/**
 * An SVG of adherence by turn, with a line for each arm.
 * @param {Row[]} rows of one case
 * @param {string} title
 */
export function chart(rows, title) {
  const turns = [...new Set(rows.map((row) => row.turn))].sort((a, b) => a - b);
  const last = Math.max(2, ...turns);
  /** @param {number} turn */
  const x = (turn) => Math.round(60 + (550 * (turn - 1)) / (last - 1));
  /** @param {number} share */
  const y = (share) => Math.round(250 - 190 * share);
  const grid = [0, 0.25, 0.5, 0.75, 1].map(
    (share) =>
      `<path d="M60 ${y(share)}H610" stroke="#ddd"/><text x="52" y="${y(share) + 4}" text-anchor="end">${share * 100}%</text>`,
  );
  const ticks = turns
    .filter((_, at) => at % Math.ceil(turns.length / 20) === 0)
    .map((turn) => `<text x="${x(turn)}" y="270" text-anchor="middle">${turn}</text>`);
  const curves = LINES.map(({ arm, label, colour, dash }, at) => {
    const cells = turns.map((turn) => rows.filter((row) => row.arm === arm && row.turn === turn));
    const points = cells.flatMap((cell) => (cell[0] ? [[x(cell[0].turn), y(kept(cell) / cell.length)]] : []));
    const stroke = `fill="none" stroke="${colour}" stroke-width="2" stroke-dasharray="${dash}"`;
    const dots = points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="3" fill="${colour}"/>`).join("");
    const key = `<path d="M${60 + 160 * at} 40h24" ${stroke}/><text x="${90 + 160 * at}" y="44">${label}</text>`;
    return `<polyline points="${points.join(" ")}" ${stroke}/>${dots}${key}`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 300" role="img" font-family="sans-serif" font-size="12">
<title>${title}</title><rect width="640" height="300" fill="#fff"/><text x="60" y="20" font-size="14">${title}</text>
${[...grid, ...ticks, ...curves].join("\n")}
<text x="335" y="290" text-anchor="middle">Turn</text>
</svg>
`;
}
