// The sizes of pictures. They are remembered, since measuring makes the browser lay the page out.

/** @type {Map<Element, number[]>} */
const sizes = new Map();
/** @type {(() => void)[]} */
const listeners = [];

const observer = new ResizeObserver((entries) => {
  const changed = entries.filter(({ target }) => {
    const [before, now] = [sizes.get(target), measured(target)];
    if (now[0]) sizes.set(target, now);
    return now[0] && String(now) !== String(before);
  });
  if (changed.length) for (const listener of listeners) requestAnimationFrame(listener);
});

/**
 * Its width and height, in sixteenths of the page's font size.
 * @param {Element} element
 */
export function sizeOf(element) {
  const known = sizes.get(element);
  if (known) return known;
  const size = measured(element);
  sizes.set(element, size);
  observer.observe(element);
  return size;
}

/** @param {() => void} listener */
export function onResize(listener) {
  listeners.push(listener);
}

/** @param {Element} element */
function measured(element) {
  const { width, height } = element.getBoundingClientRect();
  const unit = Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
  return [width / unit, height / unit];
}
