// The edges of a drawing, as SVG.
import { h, memo } from "../kit/index.js";

export const ARROWS = { directed: "→", undirected: "—", hidden: "↔" };
const HEAD = 7;
const THINNEST = 1.2;
const THICKEST = 5;

function head([x, y], way, thickness) {
  const half = 2.6 + thickness / 2;
  return `M${x} ${y}l${-way * HEAD} ${-half}v${2 * half}z`;
}

function curved(route, kind, thickness) {
  const way = Math.sign(route.at(-1)[0] - route[0][0]);
  const heads = [
    kind !== "undirected" && head(route.at(-1), way, thickness),
    kind === "hidden" && head(route[0], -way, thickness),
  ];
  // The line stops where a head begins.
  const ends = [route[0][0] + (heads[1] ? way * HEAD : 0), route.at(-1)[0] - (heads[0] ? way * HEAD : 0)];
  const points = route.map(([x, y]) => [Math.min(Math.max(x, Math.min(...ends)), Math.max(...ends)), y]);
  const pieces = points.map(([x, y], index) => {
    if (index % 2 === 0) return `${index ? "L" : "M"}${x} ${y}`;
    const [lastX, lastY] = points[index - 1];
    return `C${(lastX + x) / 2} ${lastY} ${(lastX + x) / 2} ${y} ${x} ${y}`;
  });
  const [one, other] = points.slice(points.length / 2 - 1);
  const middle = [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2];
  return { line: pieces.join(""), heads: heads.filter(Boolean).join(""), middle };
}

function looped({ x, y, width }, thickness) {
  const [centre, half] = [x + width / 2, 2.6 + thickness / 2];
  return {
    line: `M${centre - 12} ${y}C${centre - 14} ${y - 28} ${centre + 12} ${y - 28} ${centre + 12} ${y - HEAD}`,
    heads: `M${centre + 12} ${y}l${-half} ${-HEAD}h${2 * half}z`,
    middle: [centre + 20, y - 16],
  };
}

function Edge({ edge, route, box, lit, onEdge }) {
  const { from, to, kind = "directed", strength, sign, label, title, faded, dashed, selected, alarm } = edge;
  const thickness = strength == null ? 1.6 : THINNEST + (THICKEST - THINNEST) * Math.min(1, Math.abs(strength));
  const { line, heads, middle } = route ? curved(route, kind, thickness) : looped(box, thickness);
  const looks = {
    faded,
    dashed: dashed || kind === "hidden",
    selected,
    alarm,
    lit,
    raises: sign > 0,
    lowers: sign < 0,
  };
  const className = Object.keys(looks)
    .filter((look) => looks[look])
    .map((look) => `cp-edge-${look}`)
    .join(" ");
  const words = title ?? `${from} ${ARROWS[kind]} ${to}`;
  const choosing = onEdge && {
    role: "button",
    tabIndex: 0,
    "aria-label": words,
    "aria-pressed": Boolean(selected),
    onClick: (event) => {
      event.stopPropagation();
      onEdge(edge);
    },
    onKeyDown: (event) => {
      if (!["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      onEdge(edge);
    },
  };
  return h(
    "g.cp-edge",
    { className, "data-from": from, "data-to": to, "data-kind": kind, ...choosing },
    h("title", words),
    h("path.cp-edge-halo", { d: line }),
    h("path.cp-edge-line", { d: line, strokeWidth: thickness }),
    h("path.cp-edge-head", { d: heads }),
    label && h("text", { x: middle[0], y: middle[1], textAnchor: route ? "middle" : "start" }, label),
  );
}

export const Edges = memo(({ edges, layout, lit, onEdge }) =>
  h(
    "svg.cp-edges",
    { width: layout.width, height: layout.height },
    edges.map((edge, key) =>
      h(Edge, {
        key,
        edge,
        route: layout.routes[key],
        box: layout.boxes.get(edge.from),
        lit: lit != null && [edge.from, edge.to].includes(lit),
        onEdge,
      }),
    ),
  ),
);
