// uPlot in the page's colours, at the size of its box.

import uPlot from "./vendor/uplot-1.6.32/uPlot.esm.js";

const FONT = "12px system-ui, sans-serif";
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const axis = (options) => ({
  font: FONT, labelFont: FONT, labelSize: 18, stroke: () => colour("muted"), ticks: { show: false },
  grid: { stroke: () => colour("line"), width: 1 }, ...options,
});

export function plot(box, options, data) {
  const size = () => ({ width: box.clientWidth || 300, height: box.clientHeight || 200 });
  const chart = new uPlot({ ...size(), legend: { show: false }, ...options }, data, box);
  const resizing = new ResizeObserver(() => chart.setSize(size()));
  resizing.observe(box);
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.onchange = () => chart.redraw();
  (chart.hooks.destroy ??= []).push(() => {
    resizing.disconnect();
    scheme.onchange = null;
  });
  return chart;
}
