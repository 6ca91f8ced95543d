// About: Add todos to a TodoMVC app, and give the list. The titles have semicolons between them.
// Vars: titles
const field = page.getByPlaceholder("What needs to be done?");
for (const title of vars.titles.split(";")) {
  await field.fill(title);
  await field.press("Enter");
}
return await page.locator("#todo-list li, .todo-list li").allInnerTexts();
