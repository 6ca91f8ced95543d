declare module "virtual:command-table" {
  const rows: import("./command-table.ts").CommandRow[];
  export default rows;
}
