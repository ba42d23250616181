import { button, html } from "./dom.js";

const MARGIN = 28;
const LARGEST = 1.1;
const ZOOM_STEP = 1.25;
/** Below this, text cannot be read, so a diagram starts no smaller and is panned instead. */
const READABLE = 0.7;

/** Returns a frame whose content is panned and zoomed by pointer, wheel and keyboard. */
export function viewport() {
  const canvas = html("div", { class: "canvas" });
  const label = "Diagram. The arrow keys pan it, and plus and minus zoom.";
  const frame = html("div", { class: "viewport", tabindex: 0, role: "group", "aria-label": label }, canvas);
  const at = { x: 0, y: 0, scale: 1 };
  let size = { width: 1, height: 1 };
  let centre = { x: 0, y: 0 };

  /** @param {number} dx @param {number} dy */
  function pan(dx, dy) {
    at.x += dx;
    at.y += dy;
    canvas.style.transform = `translate(${at.x}px, ${at.y}px) scale(${at.scale})`;
  }

  /** @param {number} factor */
  function zoom(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    const change = Math.min(Math.max(at.scale * factor, 0.1), 2.5) / at.scale;
    at.scale *= change;
    pan((x - at.x) * (1 - change), (y - at.y) * (1 - change));
  }

  /** @param {number} least */
  function fit(least) {
    const width = frame.clientWidth;
    const scaled = size.height * Math.min(Math.max((width - 2 * MARGIN) / size.width, READABLE), LARGEST);
    const height = Math.round(Math.min(Math.max(scaled + 2 * MARGIN, 240), 620));
    frame.style.height = `${height}px`;
    const whole = Math.min((width - 2 * MARGIN) / size.width, (height - MARGIN) / size.height, LARGEST);
    at.scale = Math.max(whole, least);
    const x = size.width * at.scale > width ? centre.x : size.width / 2;
    const y = size.height * at.scale > height ? centre.y : size.height / 2;
    pan(width / 2 - x * at.scale - at.x, height / 2 - y * at.scale - at.y);
  }

  frame.addEventListener("pointermove", (event) => {
    const [dx, dy] = [event.movementX, event.movementY];
    if (event.buttons !== 1 || (!frame.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 2)) return;
    frame.setPointerCapture(event.pointerId);
    pan(dx, dy);
  });
  frame.addEventListener("wheel", (event) => {
    // A plain wheel still scrolls the page, until the diagram has been chosen.
    if (!event.ctrlKey && !event.metaKey && !frame.contains(document.activeElement)) return;
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
  });
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => pan(60, 0),
    ArrowRight: () => pan(-60, 0),
    ArrowUp: () => pan(0, 60),
    ArrowDown: () => pan(0, -60),
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
  };
  frame.addEventListener("keydown", (event) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
  });
  canvas.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element) || !target.matches(":focus-visible")) return;
    const [inner, outer] = [target.getBoundingClientRect(), frame.getBoundingClientRect()];
    const dx = Math.max(outer.left + MARGIN - inner.left, 0) + Math.min(outer.right - MARGIN - inner.right, 0);
    pan(dx, Math.max(outer.top + MARGIN - inner.top, 0) + Math.min(outer.bottom - 4 * MARGIN - inner.bottom, 0));
  });
  // Fitting sets the height, which an observer must not do while it is being told of a size.
  new ResizeObserver(() => requestAnimationFrame(() => fit(READABLE))).observe(frame);

  return {
    frame,
    canvas,
    controls: [
      button("−", () => zoom(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
      button("+", () => zoom(ZOOM_STEP), { "aria-label": "Zoom in" }),
      button("Fit", () => fit(0.1)),
    ],
    /** @param {typeof size} contentSize @param {typeof centre} point What to show if not all of it fits. */
    reset(contentSize, point) {
      [size, centre] = [contentSize, point];
      fit(READABLE);
    },
  };
}
