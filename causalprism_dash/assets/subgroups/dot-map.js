// The projection's dots on a canvas, and their legend.
import { colour, format, h, useLayoutEffect, useRef, useSize, useTheme } from "../kit/index.js";
import { Legend } from "./axis.js";

const MARGIN = 8;
const SHADES = 9;
const MEMBERS = ["--cp-neutral", "--cp-mark", "--cp-series-2", "--cp-text"];
const PAIRS = { arm: ["--cp-control", "--cp-treated"], outcome: ["--cp-least", "--cp-most"] };

/** The colours that a dot's shade picks from. */
function palette(element, colouring, result) {
  const resolve = (token) => colour(element, token);
  if (colouring === "subgroup") return MEMBERS.map(resolve);
  if (colouring === "arm") return PAIRS.arm.map(resolve);
  const stops = ramp(colouring, result).map(resolve);
  return Array.from({ length: SHADES }, (_, shade) => {
    const place = (shade / (SHADES - 1)) * (stops.length - 1);
    const below = Math.min(Math.floor(place), stops.length - 2);
    return `color-mix(in srgb, ${stops[below + 1]} ${100 * (place - below)}%, ${stops[below]})`;
  });
}

function ramp(colouring, result) {
  if (colouring === "outcome") return ["--cp-least", "--cp-between", "--cp-most"];
  const worseToBetter = ["--cp-bad", "--cp-neutral", "--cp-good"];
  return result.better === "higher" ? worseToBetter : worseToBetter.reverse();
}

function sprite(fill, radius, opacity) {
  const side = Math.ceil(2 * radius) + 2;
  const context = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  Object.assign(context, { fillStyle: fill, globalAlpha: opacity });
  context.arc(side / 2, side / 2, radius, 0, 2 * Math.PI);
  context.fill();
  const { data } = context.getImageData(0, 0, side, side);
  const pixels = Array.from({ length: side * side }, (_, at) => [
    at % side,
    Math.floor(at / side),
    ...data.slice(4 * at, 4 * at + 4),
  ]);
  return pixels.filter((pixel) => pixel[5] > 0).map(([x, y, ...rgba]) => [x - (side >> 1), y - (side >> 1), ...rgba]);
}

// Writing pixels is several times quicker than a canvas call for each of thousands of dots.
function stamp({ data, width }, pixels, x, y) {
  for (const pixel of pixels) {
    const at = 4 * ((y + pixel[1]) * width + x + pixel[0]);
    const alpha = pixel[5] + data[at + 3] * (1 - pixel[5] / 255);
    const share = pixel[5] / alpha;
    for (let channel = 0; channel < 3; channel++)
      data[at + channel] += (pixel[2 + channel] - data[at + channel]) * share;
    data[at + 3] = alpha;
  }
}

function paint(canvas, { dots, codes, colouring, hideOthers, result }) {
  const image = new ImageData(canvas.width, canvas.height);
  const ratio = canvas.width / canvas.clientWidth;
  const [across, up] = [Math.max(1, ...dots.x), Math.max(1, ...dots.y)];
  const zoom = Math.min((image.width - 2 * MARGIN * ratio) / across, (image.height - 2 * MARGIN * ratio) / up);
  const [left, top] = [(image.width - zoom * across) / 2, (image.height - zoom * up) / 2];
  const radius = ratio * (dots.x.length > 5000 ? 1.4 : dots.x.length > 1000 ? 2 : 3);
  const colours = palette(canvas, colouring, result);
  const shades = colouring === "subgroup" ? codes : dots[colouring].shades;
  for (const isMember of hideOthers ? [true] : [false, true]) {
    const sprites = colours.map((fill) => sprite(fill, radius, isMember ? 0.85 : 0.55));
    dots.x.forEach((x, dot) => {
      if ((codes[dot] !== "0") !== isMember) return;
      stamp(image, sprites[shades[dot]], Math.round(left + zoom * x), Math.round(top + zoom * dots.y[dot]));
    });
    // Fading the finished layer keeps the other rows pale even where they pile up.
    for (let at = 3; !isMember && at < image.data.length; at += 4)
      image.data[at] *= colouring === "subgroup" ? 0.6 : 0.35;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

export function DotMap(props) {
  const [frame, { width, height }] = useSize();
  const [canvas, theme] = [useRef(), useTheme()];
  const { dots, codes, colouring, hideOthers } = props;
  useLayoutEffect(() => {
    if (Math.min(width, height) > 4 * MARGIN) paint(canvas.current, props);
  }, [dots, codes, colouring, hideOthers, width, height, theme]);
  const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  const label = `A map of ${format.count(codes.length, "row")}, with the selected subgroup marked`;
  return h(
    "div.cp-chart",
    { ref: frame },
    h("canvas", { ref: canvas, ...size, role: "img", "aria-label": label, style: { width, height } }),
  );
}

export function MapLegend({ dots, counts, colouring, isComparing, result }) {
  const item = (label, token) => ({ label, colour: `var(${token})` });
  const names = isComparing ? ["Neither", "Selected only", "Compared only", "Both"] : ["Others", "Selected"];
  const sizes = names.map((name, code) => item(`${name} ${format.count(counts[code])}`, MEMBERS[code]));
  if (colouring === "subgroup") return h(Legend, { items: [...sizes.slice(1), sizes[0]] });
  const pale = h("span.cp-hint", "Pale: other rows");
  if (colouring === "arm" || (colouring === "outcome" && result.yesNo)) {
    const labels = colouring === "arm" ? ["Control", "Treated"] : ["No", "Yes"];
    return h(
      "div.cp-row",
      h(Legend, { items: labels.map((label, side) => item(label, PAIRS[colouring][side])).reverse() }),
      pale,
    );
  }
  const text = colouring === "effect" ? (value) => format.effect(value, result.yesNo) : format.number;
  const background = `linear-gradient(to right, ${ramp(colouring, result).map((token) => `var(${token})`)})`;
  const { low, high } = dots[colouring];
  return h("div.cp-row", h("div.cp-key", text(low), h("span.cp-ramp", { style: { background } }), text(high)), pale);
}
