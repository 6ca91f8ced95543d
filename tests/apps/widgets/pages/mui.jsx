import * as M from "@mui/material";
import { DatePicker, LocalizationProvider, TimeField } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import { PORTS, show } from "../sample.js";

function Booking() {
  const [open, setOpen] = useState("");
  const close = () => setOpen("");
  return (
    <M.Stack spacing={1.5} sx={{ width: 640, p: 2 }}>
      <M.Breadcrumbs>
        <M.Link href="#harbour">Harbour</M.Link>
        <span>Booking</span>
      </M.Breadcrumbs>
      <M.Tabs value={0}>
        <M.Tab label="Berth" />
        <M.Tab label="Crew" />
      </M.Tabs>
      <M.Autocomplete
        multiple
        options={PORTS}
        defaultValue={["Faro", "Kiel"]}
        renderInput={(field) => <M.TextField {...field} label="Route" />}
      />
      <M.Stack direction="row" spacing={1}>
        <DatePicker label="Arrival" defaultValue={dayjs("2027-05-14")} />
        <TimeField label="Tide" />
      </M.Stack>
      <M.TextField
        required
        multiline
        error
        label="Remarks"
        defaultValue="Deep keel"
        helperText="Give the draught in metres"
      />
      <M.Slider
        marks={[
          { value: 0, label: "dinghy" },
          { value: 100, label: "ferry" },
        ]}
        defaultValue={[20, 60]}
        getAriaLabel={(end) => (end ? "Longest" : "Shortest")}
      />
      <M.ToggleButtonGroup value="day">
        <M.ToggleButton value="day">Day</M.ToggleButton>
        <M.ToggleButton value="week">Week</M.ToggleButton>
      </M.ToggleButtonGroup>
      <M.Accordion defaultExpanded>
        <M.AccordionSummary>Terms of mooring</M.AccordionSummary>
        <M.AccordionDetails>Fenders are the owner's care.</M.AccordionDetails>
      </M.Accordion>
      <M.Alert severity="warning" onClose={close}>
        Gale warning until noon
      </M.Alert>
      <M.Pagination count={12} />
      <M.Badge badgeContent={4} color="primary">
        <M.Button onClick={() => setOpen("dialog")}>Release berth</M.Button>
        <M.Button onClick={() => setOpen("drawer")}>Services</M.Button>
      </M.Badge>
      <M.Dialog open={open === "dialog"} onClose={close}>
        <M.DialogTitle>Release berth A7?</M.DialogTitle>
        <M.DialogContent>
          <M.RadioGroup defaultValue="now">
            <M.FormControlLabel value="now" control={<M.Radio />} label="At once" />
            <M.FormControlLabel value="later" control={<M.Radio />} label="At the end of the month" />
          </M.RadioGroup>
        </M.DialogContent>
        <M.DialogActions>
          <M.Button onClick={close}>Keep it</M.Button>
        </M.DialogActions>
      </M.Dialog>
      <M.Drawer open={open === "drawer"} onClose={close}>
        {["Water", "Power", "Crane"].map((service) => (
          <M.ListItemButton key={service}>
            <M.ListItemText primary={service} secondary="Ask at the office" />
            <M.Switch />
          </M.ListItemButton>
        ))}
      </M.Drawer>
    </M.Stack>
  );
}

show(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <Booking />
  </LocalizationProvider>,
);
