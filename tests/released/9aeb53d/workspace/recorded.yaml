# tabrein flow run FILE --var name=… --var password=…

name: recorded
steps:
  - navigate: { url: http://SITE/shop }
  - fill: { target: { role: textbox, name: Name, exact: true }, value: "{{name}}" }
  - fill: { target: { role: textbox, name: Password, exact: true }, value: "{{password}}", secret: true }
  - select: { target: { role: combobox, name: Size, exact: true }, values: [ Large ] }
  - check: { target: { role: checkbox, name: Gift, exact: true } }
  - click: { target: { role: button, name: Order, exact: true }, dialog: accept }
  - assert: { target: { role: status }, text_contains: Thanks }
