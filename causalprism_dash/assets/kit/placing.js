const GAP = 6;

/** Put an open popover under its anchor, or above where there is no room, and inside the window. */
export function placeBy(anchor, popover) {
  const [from, box] = [anchor.getBoundingClientRect(), popover.getBoundingClientRect()];
  const fitsBelow = from.bottom + GAP + box.height <= innerHeight;
  const left = Math.min(from.left, document.documentElement.clientWidth - box.width - GAP);
  popover.style.top = `${fitsBelow ? from.bottom + GAP : Math.max(GAP, from.top - GAP - box.height)}px`;
  popover.style.left = `${Math.max(GAP, left)}px`;
}
