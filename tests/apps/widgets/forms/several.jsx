// Dropdowns that take several values, and show them in other ways than as tags in the field.
import { Combobox, ComboboxInput, ComboboxOption, ComboboxOptions } from "@headlessui/react";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import Choices from "choices.js";
import "choices.js/public/assets/styles/choices.css";
import { useState } from "react";
import { PORTS, show } from "../sample.js";
import { state, useKept } from "../state.js";

function BesideTheField() {
  const [route, setRoute] = useKept("Headless UI", []);
  const [query, setQuery] = useState("");
  return (
    <Combobox as="div" multiple value={route} onChange={setRoute} onClose={() => setQuery("")}>
      <p>{route.join(", ")}</p>
      <ComboboxInput id="headless" aria-label="Headless UI" onChange={({ target }) => setQuery(target.value)} />
      <ComboboxOptions anchor="bottom" style={{ background: "white", zIndex: 2 }}>
        {PORTS.filter((port) => port.includes(query)).map((port) => (
          <ComboboxOption key={port} value={port}>
            {port}
          </ComboboxOption>
        ))}
      </ComboboxOptions>
    </Combobox>
  );
}

const InShadowRoots = () => (
  <sl-select multiple label="Shoelace" onsl-change={({ target }) => (state.Shoelace = target.value)}>
    {PORTS.map((port) => (
      <sl-option key={port} value={port}>
        {port}
      </sl-option>
    ))}
  </sl-select>
);

function drawOver(select) {
  select.append(...PORTS.map((port) => new Option(port)));
  select.onchange = () => (state.Choices = [...select.selectedOptions].map(({ value }) => value));
  new Choices(select);
}

show(
  <div style={{ display: "grid", gap: 24, width: 400 }}>
    <BesideTheField />
    <InShadowRoots />
    <div>
      <label htmlFor="choices">Choices</label>
      <select id="choices" multiple ref={drawOver} />
    </div>
  </div>,
);
