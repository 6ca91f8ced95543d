import { DataGrid } from "@mui/x-data-grid";
import { boats, show } from "../sample.js";

const columns = [
  { field: "boat", headerName: "Boat", editable: true },
  { field: "port", headerName: "Home port", width: 160 },
  { field: "length", headerName: "Length", type: "number" },
  { field: "paid", headerName: "Paid", type: "boolean" },
];

show(
  <div style={{ height: 560, width: 760 }}>
    <DataGrid showToolbar rows={boats(400)} columns={columns} />
  </div>,
);
