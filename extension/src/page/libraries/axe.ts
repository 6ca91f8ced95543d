import axe from "axe-core";
import { provide } from "./registry.ts";

provide("axe", async (scope) => {
  // The worker audits each frame by itself.
  const { violations } = await axe.run({ include: [scope], exclude: ["tabrein-overlay"] } as axe.ElementContext, {
    iframes: false,
    elementRef: true,
    selectors: false,
    resultTypes: ["violations"],
    preload: false,
  });
  return violations.map(({ id, impact, help, nodes }) => ({
    id,
    impact: impact ?? null,
    help,
    elements: nodes.flatMap(({ element }) => element ?? []),
  }));
});
