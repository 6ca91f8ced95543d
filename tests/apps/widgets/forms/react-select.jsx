import Select from "react-select";
import AsyncSelect from "react-select/async";
import { PORTS, show } from "../sample.js";
import { state } from "../state.js";

const options = PORTS.map((port) => ({ value: port.toLowerCase(), label: port }));
const search = (text) =>
  fetch(location.href).then(() => options.filter(({ value }) => value.startsWith(text.toLowerCase())));
const keep = (name) => (chosen) => (state[name] = chosen.value ?? chosen.map(({ value }) => value));

show(
  <div style={{ display: "grid", gap: 16, width: 420 }}>
    <Select aria-label="Port" options={options} onChange={keep("port")} />
    <Select aria-label="Flag" isSearchable={false} options={options} onChange={keep("flag")} />
    <Select aria-label="Route" isMulti options={options} defaultValue={options[0]} onChange={keep("route")} />
    <AsyncSelect aria-label="Home" loadOptions={search} onChange={keep("home")} />
  </div>,
);
