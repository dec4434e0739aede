// Plotly figures in the colours of the page's theme.
import { useLatest, useSize } from "./hooks.js";
import { h, useEffect, useRef, useState } from "./react.js";
import { call } from "./server.js";

const CONFIG = { displayModeBar: false, showTips: false };
let plotly;
let pixel;
let template;

function loadPlotly() {
  const src = new URL("../plotly.js", import.meta.url);
  plotly ??= new Promise((resolve, reject) => {
    if (window.Plotly) return resolve(window.Plotly);
    const onload = () => resolve(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror: reject }));
  });
  return plotly;
}

function loadTemplate() {
  template ??= call("kit.plot_template");
  return template;
}

/** A token such as "--cp-mark" as "rgb(…)", for a canvas or Plotly, which understand neither var() nor color-mix(). */
export function colour(element, token) {
  pixel ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = getComputedStyle(element).getPropertyValue(token);
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  return alpha === 255 ? `rgb(${red},${green},${blue})` : `rgba(${red},${green},${blue},${(alpha / 255).toFixed(2)})`;
}

/** A number that changes when the page switches theme. Whatever is drawn with `colour` depends on it. */
export function useTheme() {
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    const observer = new MutationObserver(() => setChanges((count) => count + 1));
    observer.observe(document.documentElement, { attributeFilter: ["data-bs-theme", "data-dark"], subtree: true });
    return () => observer.disconnect();
  }, []);
  return changes;
}

function withColours(figure, element) {
  const known = {};
  const resolve = (_, token) => (known[token] ??= colour(element, token));
  return JSON.parse(JSON.stringify(figure).replace(/var\((--cp-[\w-]+)\)/g, resolve));
}

/**
 * Draws { data, layout }. `label` says what it shows to those who cannot see it. Without a `height` it fills its parent.
 * onClick gets Plotly's event. The element has data-drawn="true" once the present figure is on screen.
 */
export function Plot({ figure, height, label, className, onClick }) {
  const [frame, size] = useSize();
  const graph = useRef();
  const theme = useTheme();
  const latest = useLatest(onClick);
  useEffect(() => {
    const element = graph.current;
    loadPlotly();
    if (!figure || !size.width) return undefined;
    let wanted = true;
    element.parentNode.dataset.drawn = false;
    loadPlotly().then(async (Plotly) => {
      const themed = { template: figure.layout?.template ?? (await loadTemplate()) };
      if (!wanted) return;
      const isNew = !element.on;
      const { data, layout } = withColours({ data: figure.data, layout: { ...figure.layout, ...themed } }, element);
      const font = { ...layout.font, family: getComputedStyle(element).fontFamily };
      await Plotly.react(element, data, { ...layout, font, ...size }, CONFIG);
      if (isNew) element.on?.("plotly_click", (details) => latest.current?.(details));
      if (wanted) element.parentNode.dataset.drawn = true;
    });
    return () => {
      wanted = false;
    };
  }, [figure, size, theme]);
  useEffect(() => {
    const element = graph.current;
    return () => element.on && window.Plotly.purge(element);
  }, []);
  const props = { ref: frame, className, role: "img", "aria-label": label, style: { height } };
  return h("div.cp-plot", props, h("div", { ref: graph }));
}
