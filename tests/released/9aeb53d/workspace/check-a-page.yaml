# tabrein flow run examples/check-a-page.yaml --var site=http://localhost:3000
name: check-a-page
steps:
  - emulate: { color_scheme: dark }
  - navigate: { url: "{{site}}", wait_until: networkidle }
  - console
  - network: { filter: failed }
  - audit
  - screenshot: { full_page: true }
