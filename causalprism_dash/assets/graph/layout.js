// Places a graph in columns from left to right. An edge that skips a column gets a lane in it, so it crosses no node.
import { clamp, sum } from "../kit/maths.js";

const MARGIN = 12;
const NODE_GAP = 22;
const LANE_HEIGHT = 3;
const LANE_GAP = 8;
const LOOP_HEIGHT = 30;
const SWEEPS = 12;
const FEWEST_LOOSE_IN_A_ROW = 5;

const mean = (numbers) => sum(numbers) / numbers.length;

/**
 * { width, height, boxes, routes }: a box { x, y, width, height } for each node id, and for each edge in order its
 * points from cause to effect, or null for a self-loop. `last` names a node to keep as far right as it can be. The gap
 * between columns is the one from `gaps[0]` to `gaps[1]` that best fills `room`.
 */
export function layOut(nodes, edges, { gaps, room, last }) {
  const looped = new Set(edges.filter(({ from, to }) => from === to).map(({ from }) => from));
  const cells = new Map(nodes.map((node) => [node.id, cell(node, looped.has(node.id) ? LOOP_HEIGHT : 0)]));
  const links = forwardLinks(edges, cells, cells.get(last));
  const linked = new Set(links.flatMap((link) => (link ? [link.start, link.end] : [])));
  const joined = [...cells.values()].filter((one) => linked.has(one));
  const columns = intoColumns(joined, links.filter(Boolean), cells.get(last));
  untangle(columns);
  let height = stack(columns);
  let width = spread(columns, gaps, room);
  const loose = [...cells.values()].filter((one) => !linked.has(one));
  if (loose.length) ({ width, height } = shelve(loose, width, height));
  const box = (one) => ({ x: boxLeft(one), y: boxTop(one), width: one.width, height: one.height });
  const boxes = new Map([...cells].map(([id, one]) => [id, box(one)]));
  return { width: width + MARGIN, height: height + MARGIN, boxes, routes: links.map((link) => link && route(link)) };
}

function cell({ width = 0, height = LANE_HEIGHT } = {}, above = 0) {
  return { width, height, above, before: [], after: [], rank: 0, y: 0 };
}

const extent = (one) => one.height + one.above;
const boxLeft = (one) => (one.left + one.right - one.width) / 2;
const boxTop = (one) => one.y + extent(one) / 2 - one.height;

/** Each edge as a link that runs rightwards. One that would close a loop runs against its own direction. */
function forwardLinks(edges, cells, last) {
  const onward = new Map([...cells.values()].map((one) => [one, new Set()]));
  const reaches = (start, goal) => {
    const seen = new Set([start]);
    for (const one of seen) for (const next of onward.get(one)) seen.add(next);
    return seen.has(goal);
  };
  const links = edges.map(() => null);
  for (const directed of [true, false]) {
    edges.forEach(({ from, to, kind = "directed" }, index) => {
      if (from === to || directed !== (kind === "directed")) return;
      const [cause, effect] = [cells.get(from), cells.get(to)];
      const flipped = reaches(effect, cause) || (!directed && cause === last && !reaches(cause, effect));
      const [start, end] = flipped ? [effect, cause] : [cause, effect];
      onward.get(start).add(end);
      links[index] = { start, end, flipped };
    });
  }
  return links;
}

function intoColumns(cells, links, last) {
  for (let moved = true; moved; ) {
    moved = false;
    for (const { start, end } of links) {
      if (end.rank > start.rank) continue;
      end.rank = start.rank + 1;
      moved = true;
    }
  }
  const count = Math.max(-1, ...cells.map((one) => one.rank)) + 1;
  // A node with more effects than causes sits just before its first effect, which shortens the edges in all.
  for (const one of cells.toSorted((a, b) => b.rank - a.rank)) {
    const effects = links.filter(({ start }) => start === one).map(({ end }) => end.rank);
    const causes = links.filter(({ end }) => end === one).length;
    if (effects.length > causes || one === last) one.rank = Math.min(count, ...effects) - 1;
  }
  const columns = Array.from({ length: count }, (_, rank) => cells.filter((one) => one.rank === rank));
  for (const link of links) {
    const lanes = columns.slice(link.start.rank + 1, link.end.rank).map((column) => column[column.push(cell()) - 1]);
    const chain = [link.start, ...lanes, link.end];
    link.steps = chain.slice(1).map((end, index) => ({ start: chain[index], end }));
    for (const step of link.steps) {
      step.start.after.push(step);
      step.end.before.push(step);
    }
  }
  return columns;
}

/** Order each column by where its neighbours are, back and forth, and keep the order with the fewest crossings. */
function untangle(columns) {
  const number = (column) => {
    for (const [place, one] of column.entries()) one.y = (place + 0.5) / column.length;
  };
  columns.forEach(number);
  let best = { count: Infinity };
  for (let sweep = 0; sweep < SWEEPS; sweep += 1) {
    for (const column of sweep % 2 ? columns.toReversed() : columns) {
      for (const one of column) {
        const places = sweep % 2 ? one.after.map(({ end }) => end.y) : one.before.map(({ start }) => start.y);
        if (places.length) one.y = mean(places);
      }
      number(column.sort((a, b) => a.y - b.y));
    }
    const count = sum(columns.map((column) => crossings(column.flatMap((one) => one.after))));
    if (count < best.count) best = { count, orders: columns.map((column) => [...column]) };
  }
  columns.splice(0, columns.length, ...best.orders);
}

function crossings(steps) {
  let count = 0;
  for (const one of steps) for (const other of steps) count += one.start.y < other.start.y && one.end.y > other.end.y;
  return count;
}

/** Give each cell a height near its neighbours', in its column's order and within the tallest column. */
function stack(columns) {
  const offsets = columns.map((column) => {
    let top = 0;
    return column.map((one, place) => {
      if (place) top += one.width && column[place - 1].width ? NODE_GAP : LANE_GAP;
      top += extent(one);
      return top - extent(one) / 2;
    });
  });
  const heights = columns.map((column, rank) => offsets[rank].at(-1) + extent(column.at(-1)) / 2);
  const tallest = Math.max(0, ...heights);
  const place = (rank, wish) => {
    const shifts = rising(columns[rank].map((one, index) => wish(one) - offsets[rank][index] - MARGIN));
    const within = (shift) => clamp(shift, 0, tallest - heights[rank]);
    for (const [index, one] of columns[rank].entries()) one.y = MARGIN + offsets[rank][index] + within(shifts[index]);
  };
  const among = (one) => mean([...one.before.map(({ start }) => start.y), ...one.after.map(({ end }) => end.y)]);
  for (const rank of columns.keys()) place(rank, () => MARGIN + tallest / 2);
  for (let sweep = 0; sweep < 2 * SWEEPS; sweep += 1) for (const rank of columns.keys()) place(rank, among);
  return columns.length ? MARGIN + tallest : MARGIN - NODE_GAP;
}

function spread(columns, [tightest, widest], room) {
  const widths = columns.map((column) => Math.max(...column.map((one) => one.width)));
  const spare = widths.reduce((left, width) => left - width, room - 2 * MARGIN);
  const gap = Math.floor(clamp(spare / Math.max(columns.length - 1, 1), tightest, widest));
  let right = MARGIN - gap;
  columns.forEach((column, rank) => {
    const left = right + gap;
    right = left + widths[rank];
    for (const one of column) Object.assign(one, { left, right });
  });
  return right;
}

/** The nearest sequence that never falls. */
function rising(numbers) {
  const pools = [];
  for (const number of numbers) {
    let pool = [number];
    while (pools.length && mean(pools.at(-1)) > mean(pool)) pool = [...pools.pop(), ...pool];
    pools.push(pool);
  }
  return pools.flatMap((pool) => Array(pool.length).fill(mean(pool)));
}

/** Rows of the nodes that have no edge, under the rest. */
function shelve(loose, width, height) {
  const [wide, tall] = [Math.max(...loose.map((one) => one.width)), Math.max(...loose.map(extent))];
  const pitch = wide + NODE_GAP;
  const inRow = Math.min(loose.length, Math.max(FEWEST_LOOSE_IN_A_ROW, Math.floor(width / pitch)));
  loose.forEach((one, index) => {
    one.left = MARGIN + (index % inRow) * pitch;
    one.right = one.left + wide;
    one.y = height + (Math.floor(index / inRow) + 1) * (tall + NODE_GAP) - extent(one) / 2;
  });
  return { width: Math.max(width, loose[inRow - 1].right), height: loose.at(-1).y + extent(loose.at(-1)) / 2 };
}

/** Pairs of points, between which the edge curves. From one pair to the next it runs level. */
function route({ steps, flipped }) {
  const port = (one, step, siblings, far) => {
    if (!one.width) return one.y;
    const order = siblings.toSorted((a, b) => a[far].y - b[far].y);
    const spacing = Math.min(12, (one.height - 8) / order.length);
    return boxTop(one) + one.height / 2 + (order.indexOf(step) - (order.length - 1) / 2) * spacing;
  };
  const points = steps.flatMap((step) => {
    const { start, end } = step;
    return [
      [start.right, port(start, step, start.after, "end")],
      [end.left, port(end, step, end.before, "start")],
    ];
  });
  // A narrow node's edge runs level to the side of its column, clear of wider neighbours.
  const [{ start }, { end }] = [steps[0], steps.at(-1)];
  const whole = [
    [boxLeft(start) + start.width, points[0][1]],
    points[0],
    ...points,
    points.at(-1),
    [boxLeft(end), points.at(-1)[1]],
  ];
  return flipped ? whole.reverse() : whole;
}
