// Text from the server only ever becomes text nodes, never markup.
import { say } from "./words.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// A column is {heading, kind, cell(row)}, and its kind is a class of its cells.
export function showTable(id, columns, rows) {
  const line = (tag, cell) =>
    element("tr", "", ...columns.map((column) => element(tag, column.kind, cell(column) ?? "")));
  const content = rows.length === 0 ? element("p", "empty", say("nothing")) : element("table", "",
    element("thead", "", line("th", (column) => column.heading)),
    element("tbody", "", ...rows.map((row) => line("td", (column) => column.cell(row)))));
  // Redrawing what has not changed would drop the reader's selection.
  if (!content.isEqualNode(byId(id).firstChild)) byId(id).replaceChildren(content);
}

export const column = (word, cell, kind) => ({ heading: say(word), cell, kind });

// Throws the server's own message.
export async function ask(path, body) {
  const response = await fetch(`api/${path}`, body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const askJson = async (path, body) => (await ask(path, body)).json();
