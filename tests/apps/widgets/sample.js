import { createRoot } from "react-dom/client";

export const PORTS =
  "Aberdeen Bergen Cádiz Dover Esbjerg Faro Gdańsk Hamburg Izmir Jersey Kiel Lisbon Malmö Nantes Oslo Porto Riga Split Tallinn Umeå Varna".split(
    " ",
  );

export const boats = (count) =>
  Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    boat: `Boat ${index + 1}`,
    port: PORTS[index % PORTS.length],
    length: 6 + ((index * 7) % 23),
    paid: index % 3 === 0,
  }));

export const app = document.getElementById("app");

export const show = (content) => createRoot(app).render(content);
