"use strict";

const dataIn = (element) => JSON.parse(element.querySelector("script").textContent);
const isNarrow = innerWidth < 600;

for (const element of document.querySelectorAll(".chart")) {
  const { data, layout } = dataIn(element);
  const font = { family: getComputedStyle(element).fontFamily, size: 12, color: "#22262e" };
  const isMap = element.id === "map";
  if (isMap && isNarrow) {
    layout.height = 420;
    for (const { marker } of data.slice(1)) marker.size = marker.size.map((size) => 0.7 * size);
  }
  element.style.height = `${layout.height}px`;
  Plotly.newPlot(element, data, { ...layout, font, hoverlabel: { bgcolor: "white", font } }, {
    responsive: true,
    displaylogo: false,
    displayModeBar: isMap,
    modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]],
  });
}

const finder = document.getElementById("finder");
if (finder) offerSearch(dataIn(finder));

function offerSearch(nodes) {
  const [map, input, found, matches] = ["map", "search", "found", "matches"].map((id) => document.getElementById(id));
  const hint = found.textContent;
  const lower = nodes.ids.map((id) => id.toLowerCase());
  // Plotly reads some HTML in any text.
  const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  function search() {
    const wanted = input.value.trim().toLowerCase();
    const some = [];
    for (let at = 0; wanted && at < lower.length && some.length < 12; at++) {
      if (lower[at].includes(wanted)) some.push(at);
    }
    matches.replaceChildren(...some.map((at) => new Option(nodes.ids[at])));
    const best = [
      nodes.ids.indexOf(input.value),
      lower.indexOf(wanted),
      lower.indexOf(`source:${wanted}`),
      lower.indexOf(`target:${wanted}`),
      ...some,
    ].find((at) => at >= 0);
    show(wanted ? best : undefined, wanted);
  }

  function show(at, wanted) {
    const annotations = [];
    if (at === undefined) {
      found.textContent = wanted ? `No such node${nodes.is_cut ? " among those that the search knows" : ""}.` : hint;
    } else {
      const place = nodes.places[at];
      const where = place < 0 ? " It is not on the map." : at < nodes.n_drawn ? "" : " Shown at the most similar node that is drawn.";
      found.textContent = `${nodes.ids[at]}: degree ${nodes.degrees[at].toLocaleString("en")}, community ${nodes.communities[at]}.${where}`;
      if (place >= 0) {
        const [x, y] = nodes.points[place];
        const text = plain(nodes.ids[at].slice(0, 40));
        annotations.push({ x, y, text, ax: x > 0 ? -40 : 40, ay: y > 0 ? 40 : -40, arrowhead: 2, bgcolor: "white", bordercolor: "#22262e", borderpad: 4 });
      }
    }
    Plotly.relayout(map, { annotations, "xaxis.autorange": true, "yaxis.autorange": true });
  }

  input.addEventListener("input", search);
  finder.addEventListener("submit", (event) => event.preventDefault());
  for (const link of document.querySelectorAll("a.node")) {
    link.addEventListener("click", () => {
      input.value = link.textContent;
      search();
    });
  }
}
