// First: langyard generate ../query.yard --target js -o query-parser

import { ParseError, parse, type Test } from "./query-parser/index.js";

function describe(test: Test): string {
    switch (test.kind) {
        case "compare":
            return `${test.column.text} is ${test.operator.text} ${test.value.text}`;
        case "both":
            return `${describe(test.left)}, and ${describe(test.right)}`;
    }
}

export function answer(text: string): string {
    try {
        const query = parse(text);
        const columns = query.columns.map((column) => column.text).join(" and ");
        return `${columns} of ${query.table.text}, if ${query.filter ? describe(query.filter) : "any"}`;
    } catch (error) {
        if (error instanceof ParseError) return `at ${error.column}, write ${error.expected.join(" or ")}`;
        throw error;
    }
}

export const lines = ["select name, age from people where age > 17 and city = oslo", "select name people"].map(answer);
console.log(lines.join("\n"));
