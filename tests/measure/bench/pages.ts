export const COUNTER = `<button onclick="this.nextSibling.textContent++">Count</button><output>0</output>`;

export const TODOMVC = "/node_modules/todomvc/examples/react/";
export const TODOS = Array.from({ length: 10 }, (_, index) => `Errand number ${index + 1}`);
export const FIELD = "#new-todo";
export const TICKS = [1, 2, 3].map((position) => `#todo-list li:nth-child(${position}) .toggle`);
export const FILTER = 'a[href="#/active"]';

/** A table of orders, with ten elements in each row. */
export function ordersPage(elements) {
  const row = (number) =>
    `<tr><td><input type="checkbox"></td><td><a href="/order/${number}">Order ${number}</a></td><td><b>Customer ${number % 97}</b> in town ${number % 31}</td><td>${number * 3}.50</td><td><button>Edit</button></td></tr>`;
  return `<h1>Orders</h1><table>${Array.from({ length: elements / 10 }, (_, index) => row(index)).join("")}</table>`;
}

/** Stands in for a real article when none is given. */
export function madeUpArticle() {
  const paragraph = (number) =>
    `<p>${Array.from({ length: 7 }, (_, index) => `Part ${index} of the story tells of <a href="/topic/${number}-${index}">topic ${number * 7 + index}</a>, and <i>then</i> goes on.`).join(" ")}</p>`;
  return `<!doctype html><title>Article</title><h1>Article</h1>${Array.from({ length: 120 }, (_, index) => paragraph(index)).join("")}`;
}
