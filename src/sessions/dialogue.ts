// Questions, answers and to-do lists travel as tool traffic. This turns them into the words that people saw.

import { groupBy } from "../base/group.ts";
import { fingerprint } from "../base/hash.ts";
import { asArray, asObject, asString } from "../base/json.ts";
import { oneLine } from "../base/text.ts";
import { isBlank } from "./content.ts";
import type { TodoItem, ToolCall } from "./session.ts";

/** Each question with its choices, from a list of `{ question, options: [{ label, description }] }`. */
export function describeQuestions(questions: unknown): string {
  const paragraphs = asArray(questions)
    .map(asObject)
    .flatMap(({ question, title, options }) => {
      const choices = asArray(options).map((option) => {
        const { label = option, description } = asObject(option);
        return `- ${[label, description].flatMap((part) => asString(part) ?? []).join(": ")}`;
      });
      return [asString(question) ?? asString(title) ?? "", choices.join("\n")];
    });
  return paragraphs.filter(Boolean).join("\n\n");
}

/** One answer stands alone. Each of several is quoted after its question, which is not the user's text. */
export function describeAnswers(answers: [question: string, answer: string][], asked = answers.length): string {
  const given = answers.filter(([, answer]) => !isBlank(answer));
  return given.map(([question, answer]) => (asked > 1 ? `> ${oneLine(question)}\n\n${answer}` : answer)).join("\n\n");
}

/** The same for a client that stores each answer under the index of its question. */
export function describeAnswersTo(questions: unknown, answerAt: (index: number) => string): string {
  const asked = asArray(questions).map((one) => asString(asObject(one).question) ?? "");
  return describeAnswers(asked.map((question, index) => [question, answerAt(index)]));
}

const STATUSES = new Map<unknown, TodoItem["status"]>([
  ["in_progress", "started"],
  ["completed", "done"],
  ["deleted", "dropped"],
  ["cancelled", "dropped"],
]);

export const todoStatus = (status: unknown) => STATUSES.get(status) ?? "added";

/** Where a parser keeps the list as it last was: a fingerprint of each item with its status. */
export interface TodoState {
  todo?: number[];
}

/** For a call that rewrites the whole list, whose texts stand under `key`. Its detail says only what changed. */
export function rewriteTodo(state: TodoState, list: unknown, key: string): Pick<ToolCall, "detail" | "todo"> {
  const items = asArray(list)
    .map(asObject)
    .flatMap((item) => {
      const text = asString(item[key]);
      return text ? { text, status: todoStatus(item.status) } : [];
    });
  const printOf = ({ text, status }: TodoItem) => fingerprint(status + text);
  const before = new Set(state.todo);
  state.todo = items.slice(0, 200).map(printOf);
  return { detail: describeTodo(items.filter((item) => !before.has(printOf(item)))), todo: { items, isWhole: true } };
}

export function changeTodo(item: TodoItem): Pick<ToolCall, "detail" | "todo"> {
  return { detail: describeTodo([item]), todo: { items: [item], isWhole: false } };
}

function describeTodo(items: TodoItem[]): string {
  const groups = [...groupBy(items, ({ status }) => status)];
  return groups.map(([status, same]) => `${status} ${same.map(({ text }) => `“${text}”`).join(", ")}`).join("; ");
}
