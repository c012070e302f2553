// Quarto loads jQuery and RequireJS from the network into any page that shows a DataFrame, in case
// the output is a widget. Ours never are, so take those scripts out again.
const widgetScripts = /<script [^>]*(src="https:[^>]*>|>define\('jquery'.*?)<\/script>/g;

for (const path of (Deno.env.get("QUARTO_PROJECT_OUTPUT_FILES") ?? "").split("\n")) {
  if (path.endsWith(".html")) {
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(widgetScripts, ""));
  }
}
