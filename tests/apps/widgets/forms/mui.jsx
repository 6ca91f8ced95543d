import * as M from "@mui/material";
import { DatePicker, LocalizationProvider, TimeField } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { PORTS, show } from "../sample.js";
import { state, useKept } from "../state.js";

function Booking() {
  const [port, setPort] = useKept("port", "");
  const [home, setHome] = useKept("home", null);
  const [route, setRoute] = useKept("route", ["Faro"]);
  const [length, setLength] = useKept("length", 10);
  return (
    <M.Stack spacing={2} sx={{ width: 480, p: 2 }}>
      <M.TextField select label="Port" value={port} onChange={({ target }) => setPort(target.value)}>
        {PORTS.map((name) => (
          <M.MenuItem key={name} value={name} disabled={name === "Dover"}>
            {name}
          </M.MenuItem>
        ))}
      </M.TextField>
      <M.Autocomplete
        options={PORTS}
        value={home}
        onChange={(_, value) => setHome(value)}
        renderInput={(field) => <M.TextField {...field} label="Home" />}
      />
      <M.Autocomplete
        multiple
        options={PORTS}
        value={route}
        onChange={(_, value) => setRoute(value)}
        renderInput={(field) => <M.TextField {...field} label="Route" />}
      />
      <DatePicker label="Arrival" onChange={(date) => (state.arrival = date?.format("YYYY-MM-DD"))} />
      <TimeField label="Tide" onChange={(time) => (state.tide = time?.format("HH:mm"))} />
      <M.Slider aria-label="Length" max={40} value={length} onChange={(_, value) => setLength(value)} />
      <M.Button onClick={() => (state.booked = home)}>Book</M.Button>
    </M.Stack>
  );
}

show(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <Booking />
  </LocalizationProvider>,
);
