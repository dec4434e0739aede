// Long tables draw only the rows in sight.
import { h, useRef, useSize, useState } from "../kit/index.js";
import { clamp } from "../kit/maths.js";

const SPARE_ROWS = 3;

/**
 * Give `frame` to the scrolling element, which onFrame then gets, and draw rows(draw) in its tbody.
 * reveal(place) scrolls a row into sight.
 */
export function useWindow(items, rowHeight, onFrame) {
  const [measure, size] = useSize();
  const [top, setTop] = useState(0);
  const element = useRef();
  const ref = useRef((node) => {
    element.current = node;
    measure(node);
    onFrame?.(node);
  }).current;
  const count = Math.ceil(size.height / rowHeight) + 2 * SPARE_ROWS;
  const first = Math.max(0, Math.min(top - SPARE_ROWS, items.length - count));
  const shown = items.slice(first, first + count);
  const gap = (key, rows) => rows > 0 && h("tr", { key, "aria-hidden": true, style: { height: rows * rowHeight } });

  function reveal(place) {
    const frame = element.current;
    if (!frame || place < 0) return;
    const room = frame.clientHeight - frame.querySelector("thead").offsetHeight;
    frame.scrollTop = Math.min(place * rowHeight, Math.max(frame.scrollTop, (place + 1) * rowHeight - room));
    setTop(Math.floor(frame.scrollTop / rowHeight));
  }

  return {
    first,
    last: first + shown.length - 1,
    reveal,
    element,
    frame: { ref, onScroll: ({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / rowHeight)) },
    rows: (draw) => [
      gap("above", first),
      ...shown.map((item, place) => draw(item, first + place)),
      gap("below", items.length - first - shown.length),
    ],
  };
}

/** The place that an arrow, Home, End or page key leads to, or undefined for any other key. */
export function placeAfter(key, place, count) {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 6, PageUp: -6, Home: -count, End: count }[key];
  return step && clamp(place + step, 0, count - 1);
}
