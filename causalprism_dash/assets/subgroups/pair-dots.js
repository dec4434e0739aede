// Each pair's difference as a dot, above the mean of all pairs and its interval.
import { format, h } from "../kit/index.js";
import { extent, padded, scale, tickText, XAxis } from "./axis.js";
import { intervalText } from "./cells.js";
import { CHART_HEIGHT, Panel } from "./validation-charts.js";

const AXIS = CHART_HEIGHT - 31;
const MEAN = AXIS - 9;
const SIGNS = ["Control only", "Same", "Treated only"];
const LARGEST_DOT = 9;

/** Dots stacked in bins, as large as fits. */
function stacked(differences, x) {
  const floor = MEAN - 10;
  for (let size = LARGEST_DOT; ; size -= 1) {
    const heights = new Map();
    const dots = differences.map((difference) => {
      const bin = Math.round((x(difference) - x(0)) / size);
      heights.set(bin, (heights.get(bin) ?? 0) + 1);
      return { cx: x(0) + bin * size, level: heights.get(bin) - 0.5, bin };
    });
    if (Math.max(...heights.values()) * size > floor && size > 5) continue;
    // A stack that is still too high, such as many equal outcomes, closes up.
    const place = ({ cx, level, bin }) => ({
      cx,
      cy: floor - level * Math.min(size, floor / heights.get(bin)),
      r: size / 2 - 0.4,
    });
    return dots.map(place);
  }
}

/** A yes/no outcome has only three differences, so each is a block of dots. */
function blocks(differences, width) {
  const [floor, third] = [MEAN - 40, width / 3];
  const fullest = Math.max(...[-1, 0, 1].map((sign) => differences.filter((other) => other === sign).length));
  const size = Math.min(LARGEST_DOT, Math.floor(0.92 * Math.sqrt(((third - 8) * floor) / fullest)));
  const across = Math.floor((third - 8) / size);
  const counts = [0, 0, 0];
  return differences.map((difference) => {
    const place = counts[difference + 1]++;
    const cx = (difference + 1.5) * third + ((place % across) - (across - 1) / 2) * size;
    return { cx, cy: floor - (Math.floor(place / across) + 0.5) * size, r: size / 2 - 0.4 };
  });
}

export function PairDots({ pairs, yesNo, picked, onPick }) {
  const { differences, mean, signs, count } = pairs;
  const draw = (width) => {
    const span = yesNo
      ? padded(extent([0, mean.low, mean.high]), 0.25)
      : padded(extent([0, mean.low, mean.high, ...differences]), 0.03);
    const x = scale(span, [12, width - 14]);
    const spots = yesNo ? blocks(differences, width) : stacked(differences, x);
    const dot = (spot, pair) =>
      h(
        "circle",
        { key: pair, ...spot, "data-pair": pair, onClick: () => onPick(pair) },
        h("title", `Pair ${pair + 1}: ${format.signed(differences[pair])}`),
      );
    const caption = (name, place) => {
      const at = { x: ((place + 0.5) * width) / 3 };
      return h(
        "g.cp-axis",
        { key: name },
        h("text", { ...at, y: MEAN - 27 }, name),
        h("text.cp-strong", { ...at, y: MEAN - 14 }, format.count(signs[place])),
      );
    };
    const label = `Differences within ${format.count(count, "pair")}. The table below lists the dots.`;
    return h(
      "svg",
      { width, height: CHART_HEIGHT, role: "img", "aria-label": label },
      h("path.cp-zero", { d: `M${x(0)} ${yesNo ? MEAN - 8 : 0}V${AXIS}` }),
      h("g.cp-pair-dots", spots.map(dot)),
      spots[picked] && h("circle.cp-ring", { ...spots[picked], r: spots[picked].r + 2, "data-pair": picked }),
      yesNo && SIGNS.map(caption),
      h("rect.cp-mean-interval", {
        x: x(mean.low),
        width: Math.max(2, x(mean.high) - x(mean.low)),
        y: MEAN - 3.5,
        height: 7,
        rx: 2,
      }),
      h("path.cp-mean", { d: `M${x(mean.value)} ${yesNo ? MEAN - 7 : 0}V${MEAN + 7}` }),
      h(XAxis, {
        x,
        y: AXIS,
        title: yesNo ? "Mean difference, in points" : "Treated minus control",
        text: (value) => tickText(yesNo ? 100 * value : value),
      }),
    );
  };
  const legend = [
    {
      label: `Mean ${format.effect(mean.value, yesNo)} (95% interval ${intervalText(mean, yesNo)})`,
      colour: "var(--cp-mark)",
    },
  ];
  const hint =
    differences.length < count ? `${differences.length} of ${format.count(count)} shown` : "a dot for each pair";
  return h(Panel, { title: "Pair differences", term: "pair difference", hint, legend }, draw);
}
