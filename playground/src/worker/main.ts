// The worker, in which the package `langyard` answers the page's questions.

import type { Answer, Question } from "../protocol";
import { analyze } from "./analysis";
import { run } from "./running";

function answer(question: Question): Answer {
    try {
        return { value: question.what === "run" ? run(question.texts, question.maxSteps) : analyze(question.texts, question.tab) };
    } catch (error) {
        return { failure: (error as Error).message };
    }
}

addEventListener("message", (event) => postMessage(answer(event.data)));
// A message that came while the package was loading would be lost.
postMessage("ready");
