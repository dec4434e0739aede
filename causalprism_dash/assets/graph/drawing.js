// The one drawing of a graph: for the editor, the what-if panel and temporal causes.
import { Button, h, useLayoutEffect, useMemo, useRef, useSize, useState } from "../kit/index.js";
import { Edges } from "./edges.js";
import { layOut } from "./layout.js";

const SMALLEST_SCALE = 0.76;
const [TIGHTEST, WIDEST] = [0.7, 1.7];
const PLAIN_HEIGHT = 36;
const MOST_NAME_CHARACTERS = 30;

const plainWidth = (text) => Math.min(124, Math.max(52, 20 + 7 * String(text).length));

function withoutMiddle(name, most) {
  const [letters, half] = [[...String(name)], Math.floor(most / 2)];
  const ends = [letters.slice(0, half), letters.slice(2 - half)].map((end) => end.join("").trim());
  return letters.length > most ? ends.join("… ") : String(name);
}

/** A long name without its middle or, if one of `others` would then look the same, from where the two differ. */
export function shortened(name, most, others) {
  const short = withoutMiddle(name, most);
  if (short === String(name)) return short;
  const twin = others.find((other) => other !== name && withoutMiddle(other, most) === short);
  if (twin === undefined) return short;
  const [words, twins] = [name, twin].map((text) => String(text).split(/(?<=[ _])/));
  const start = Math.max(0, words.findIndex((word, place) => word !== twins[place]) - 1);
  const rest = [...`${start ? "…" : ""}${words.slice(start).join("")}`];
  return rest.length > most ? `${rest.slice(0, most - 2).join("")}…` : rest.join("");
}

/** A name that may break after its underscores, colons and dots, and before its capitals. */
export const breakable = (name, others) =>
  shortened(name, MOST_NAME_CHARACTERS, others)
    .split(/(?<=[_:.])|(?<=[a-z])(?=[A-Z])/)
    .map((part, key) => h("span", { key }, part, h("wbr")));

/**
 * A graph from left to right, with no node over another. Loops and self-loops are allowed.
 *
 * nodes: [{ id, label, title, strong, selected, width, height }]. `renderNode(node)` replaces the plain label.
 * edges: [{ from, to, kind, strength, sign, label, title, faded, dashed, selected, alarm }], where `kind` is "directed",
 *   "undirected" or "hidden", `strength` from 0 to 1 sets the width, and `sign` the colour.
 * `gap` is the usual room between columns, and `last` the id to keep on the right. onConnect(from, to) turns on dragging
 * from one node to another. The drawing shrinks a little to fit, and then scrolls.
 */
export function Graph({ nodes, edges, label, gap = 52, last, maxHeight, renderNode, onNode, onEdge, onConnect }) {
  const [frame, room] = useSize();
  const [whole, setWhole] = useState(false);
  const sized = nodes.map(({ id, label: text = id, width = plainWidth(text), height = PLAIN_HEIGHT }) => ({
    id,
    width,
    height,
  }));
  const shape = JSON.stringify([sized, edges.map(({ from, to, kind }) => [from, to, kind]), gap, last]);
  const layout = useMemo(
    () => layOut(sized, edges, { gaps: [TIGHTEST * gap, WIDEST * gap], room: room.width, last }),
    [shape, room.width],
  );
  const [lit, setLit] = useState(null);
  const scroller = useRef();
  const fitting = room.width ? Math.min(1, room.width / layout.width) : 1;
  const scale = whole ? fitting : Math.max(fitting, SMALLEST_SCALE);
  // Where the drawing is too wide, the outcome and its nearest causes are the part to see first.
  useLayoutEffect(() => {
    const box = layout.boxes.get(last);
    if (box) scroller.current.scrollLeft = (box.x + box.width + gap / 2) * scale - room.width;
  }, [room.width > 0, nodes.length]);
  const { canvas, handlers, thread } = useConnecting(layout, scale, onConnect);

  const names = nodes.map((node) => node.label ?? node.id);
  const drawNode = (node) => {
    const { x, y, width, height } = layout.boxes.get(node.id);
    const place = {
      key: node.id,
      "data-node": node.id,
      style: { left: x, top: y, width, height },
      onMouseEnter: () => setLit(node.id),
      onMouseLeave: () => setLit(null),
    };
    if (renderNode) return h("div.cp-node", place, renderNode(node));
    const looks = [node.strong && "cp-node-strong", (node.selected || thread?.over === node.id) && "cp-node-selected"];
    const props = { ...place, className: looks.filter(Boolean).join(" "), title: node.title ?? node.label ?? node.id };
    const choosing = onNode && {
      type: "button",
      "aria-label": node.label ?? node.id,
      "aria-pressed": Boolean(node.selected),
      onClick: () => onNode(node),
    };
    const text = h("span.cp-node-name", breakable(node.label ?? node.id, names));
    return h(
      `${onNode ? "button" : "div"}.cp-node.cp-node-plain`,
      { ...props, ...choosing, ...handlers?.(node.id) },
      text,
    );
  };

  const { width, height } = layout;
  const drawing = h(
    "div.cp-graph-canvas",
    { ref: canvas, className: onConnect && "cp-connectable", style: { width, height, scale: String(scale) } },
    h(Edges, { edges, layout, lit, onEdge }),
    nodes.map(drawNode),
    thread && h("svg.cp-thread", { width, height }, h("line", thread.line)),
  );
  const zoom = h(Button, { small: true, onClick: () => setWhole(!whole) }, whole ? "Readable size" : "Fit to width");
  return h(
    "div.cp-graph",
    { ref: frame },
    h(
      "div.cp-graph-window",
      { ref: scroller, role: "group", "aria-label": label, tabIndex: 0, style: { maxHeight } },
      h(
        "div.cp-graph-size",
        { style: { width: Math.floor(width * scale), height: Math.ceil(height * scale) } },
        drawing,
      ),
    ),
    fitting < SMALLEST_SCALE && h("div.cp-graph-zoom", zoom),
  );
}

/** What the lines mean. entries: [[edge fields, words]]. */
export function Legend({ entries }) {
  const layout = {
    width: 34,
    height: 12,
    routes: [
      [
        [1, 6],
        [33, 6],
      ],
    ],
    boxes: new Map(),
  };
  const entry = ([edge, words], key) =>
    h(
      "span",
      { key },
      h("span", { "aria-hidden": true }, h(Edges, { edges: [{ ...edge, title: words }], layout })),
      words,
    );
  return h("div.cp-edge-key.cp-hint", entries.filter(Boolean).map(entry));
}

function useConnecting(layout, scale, onConnect) {
  const [canvas, hasLeft] = [useRef(), useRef(false)];
  const [thread, setThread] = useState(null);
  const under = (event) => document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-node]");
  const target = (event) => (canvas.current.contains(under(event) ?? null) ? under(event).dataset.node : null);
  const handlers = (id) => ({
    onPointerDown: (event) => {
      hasLeft.current = false;
      if (event.button === 0) event.currentTarget.setPointerCapture(event.pointerId);
    },
    // A drag ends in a click on the node where it began, which must not select it. A key's click has no detail.
    onClickCapture: (event) => hasLeft.current && event.detail > 0 && event.stopPropagation(),
    onPointerMove: (event) => {
      if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
      const [box, corner] = [layout.boxes.get(id), canvas.current.getBoundingClientRect()];
      const end = { x2: (event.clientX - corner.left) / scale, y2: (event.clientY - corner.top) / scale };
      const line = { x1: box.x + box.width / 2, y1: box.y + box.height / 2, ...end };
      hasLeft.current ||= target(event) !== id;
      setThread(target(event) === id ? null : { line, over: target(event) });
    },
    onPointerUp: () => thread?.over != null && onConnect(id, thread.over),
    onLostPointerCapture: () => setThread(null),
  });
  return { canvas, thread, handlers: onConnect && handlers };
}
