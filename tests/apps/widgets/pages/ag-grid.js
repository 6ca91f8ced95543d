import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { app, boats } from "../sample.js";

ModuleRegistry.registerModules([AllCommunityModule]);
app.style.cssText = "height: 600px; width: 1000px";
createGrid(app, {
  rowData: boats(900),
  pagination: true,
  defaultColDef: { filter: true, floatingFilter: true, editable: true },
  columnDefs: [
    { headerName: "Vessel", children: [{ field: "boat" }, { field: "length", sort: "desc" }] },
    { field: "port" },
    { field: "paid", pinned: "right" },
  ],
});
