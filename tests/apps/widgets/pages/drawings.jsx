import "leaflet/dist/leaflet.css";
import { DndContext } from "@dnd-kit/core";
import { SortableContext, useSortable } from "@dnd-kit/sortable";
import Chart from "chart.js/auto";
import { OTPInput } from "input-otp";
import Leaflet from "leaflet";
import { PORTS, show } from "../sample.js";

const STOPS = PORTS.slice(0, 3);

function drawMap(element) {
  const map = Leaflet.map(element).setView([54, 10], 7);
  Leaflet.control.scale().addTo(map);
  Leaflet.control.layers({}, { Buoys: Leaflet.layerGroup() }, { collapsed: false }).addTo(map);
  Leaflet.marker([54, 10], { icon: Leaflet.divIcon(), title: "Kiel" })
    .addTo(map)
    .bindPopup("Lock opens hourly")
    .openPopup();
}

function drawChart(canvas) {
  new Chart(canvas, { type: "line", data: { labels: STOPS, datasets: [{ label: "Calls", data: [3, 9, 4] }] } });
}

function Stop({ id }) {
  const { setNodeRef, attributes, listeners } = useSortable({ id });
  return (
    <li ref={setNodeRef}>
      <span {...attributes} {...listeners}>
        ⠿
      </span>{" "}
      {id}
    </li>
  );
}

show(
  <div style={{ width: 560 }}>
    <div ref={drawMap} style={{ height: 300 }} />
    <canvas ref={drawChart} />
    <DndContext>
      <SortableContext items={STOPS}>
        <ol>
          {STOPS.map((id) => (
            <Stop key={id} id={id} />
          ))}
        </ol>
      </SortableContext>
    </DndContext>
    <OTPInput aria-label="Gate code" maxLength={4} render={() => <p>Four digits</p>} />
  </div>,
);
