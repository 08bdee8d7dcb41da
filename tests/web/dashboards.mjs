// Type-checks the dashboards against Grafana's own schema package, each panel's options included.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

const PANELS = { stat: "stat", table: "table", timeseries: "timeseries", "state-timeline": "statetimeline" };
const FILE = join(import.meta.dirname, "generated.ts");

/** The compiler's complaints. Enums become their string values, which is what JSON holds. */
function problems(dashboard) {
  const options = (type) => `import("./node_modules/@grafana/schema/dist/types/raw/composable/${PANELS[type]}/panelcfg/x/types.gen").Options`;
  const source = `
    import type { Dashboard } from "@grafana/schema";
    type Json<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;
    export const dashboard: Json<Dashboard> = ${JSON.stringify(dashboard)};
    ${dashboard.panels.map((p) => `export const panel${p.id}: Partial<Json<${options(p.type)}>> = ${JSON.stringify(p.options)};`).join("\n")}`;
  const settings = { strict: true, skipLibCheck: true, types: [], target: ts.ScriptTarget.ES2022, moduleResolution: ts.ModuleResolutionKind.Bundler };
  const host = ts.createCompilerHost(settings);
  host.readFile = (path) => (path === FILE ? source : ts.sys.readFile(path));
  const found = ts.getPreEmitDiagnostics(ts.createProgram([FILE], settings, host));
  return found.map((problem) => ts.flattenDiagnosticMessageText(problem.messageText, "\n").slice(-400));
}

const read = (name) => JSON.parse(readFileSync(join(import.meta.dirname, `../../dashboards/${name}.json`), "utf8"));
for (const name of ["cluster", "fleet"]) assert.deepEqual(problems(read(name)), [], name);

const broken = read("fleet");
broken.panels[0].gridPos.w = "wide";
broken.panels[0].options.colorMode = "loud";
assert.equal(problems(broken).length, 2, "the check should notice a wrong type and a wrong option");
