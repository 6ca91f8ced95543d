import { runSkillExamples } from "../../clients/skill-examples.ts";
import { test as base } from "../../harness/test.ts";
import { person } from "../person.ts";
import { program } from "./needs.ts";

const test = base.extend({ person });

test("the skill's examples do what they say in PowerShell", ({ browser, client: _, site, person }) =>
  runSkillExamples([program("pwsh"), "-NoProfile", "-Command"], { browser, site, person }));
