# tabrein flow run examples/add-a-todo.yaml --var site=ADDRESS_OF_A_TODOMVC_APP --var task="Buy milk"
name: add-a-todo
timeout: 30s
steps:
  - navigate: { url: "{{site}}" }
  - fill: { target: { placeholder: What needs }, value: "{{task}}" }
  - press: { key: Enter }
  - check: { target: { role: checkbox, has_text: "{{task}}" } }
  - click: { target: { role: link, name: Completed, exact: true } }
assertions:
  - { target: { text: "{{task}}", exact: true }, visible: true }
  - url_matches: /completed$
