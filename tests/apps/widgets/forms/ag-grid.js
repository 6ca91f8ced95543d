import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { app, boats, PORTS } from "../sample.js";
import { state } from "../state.js";

ModuleRegistry.registerModules([AllCommunityModule]);
app.style.cssText = "height: 500px; width: 700px";
state.rows = boats(600);
window.grid = createGrid(app, {
  rowData: state.rows,
  defaultColDef: { editable: true },
  columnDefs: [
    { field: "boat" },
    { field: "port", cellEditor: "agSelectCellEditor", cellEditorParams: { values: PORTS } },
    {
      field: "length",
      valueSetter: ({ data, newValue }) => newValue < 100 && Object.assign(data, { length: newValue }),
    },
  ],
});
