//! A query language over a table in memory: `cargo run --example sql -- "select * from people"`.

use std::cmp::Ordering;
use std::process::ExitCode;

use langyard::{Diagnostic, Parser, Report, Span, Style};
use sql::{Expr, SelectColumns};

#[derive(Parser)]
#[grammar = "sql/sql.yard"]
struct Sql;

/// `evaluate` recurses, and a chain of operators is as deep as it is long.
const MAX_QUERY_BYTES: usize = 1000;

type Result<T> = std::result::Result<T, Vec<Diagnostic>>;

#[derive(Clone, PartialEq, PartialOrd)]
enum Value {
    Number(f64),
    Text(String),
    Truth(bool),
}

struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

fn fail<T>(span: Span, message: &str) -> Result<T> {
    Err(vec![Diagnostic::error(span, message)])
}

impl Table {
    /// Answers a query on this table, which the query must call `name`.
    fn query(&self, name: &str, text: &str) -> Result<Table> {
        if text.len() > MAX_QUERY_BYTES {
            return fail(Span::default(), "the query is too long");
        }
        let tree = Sql::parse(text).map_err(|error| error.diagnostics().to_vec())?;
        let select = tree.root();
        if select.table().text() != name {
            return fail(select.table().span(), &format!("the only table is `{name}`"));
        }

        // Names are checked first, so that a wrong one is found even if no row reaches it.
        let keys: Vec<_> = select.keys().map(|key| (sorted_by(select, key), key)).collect();
        let is_alias =
            |span| keys.iter().any(|(by, key)| key.value().span() == span && by.span() != span);
        let unknown: Vec<_> = (tree.all::<sql::Cell>())
            .filter(|cell| self.index(*cell).is_none() && !is_alias(cell.span()))
            .map(|cell| {
                Diagnostic::error(cell.span(), format!("there is no column `{}`", cell.text()))
                    .with_help(format!("`{name}` has {}", self.columns.join(", ")))
            })
            .collect();
        if !unknown.is_empty() {
            return Err(unknown);
        }

        let mut found = Vec::new();
        for row in &self.rows {
            if select.filter().map_or(Ok(true), |filter| self.truth(filter, row))? {
                let values = keys.iter().map(|(by, _)| self.evaluate(*by, row));
                found.push((values.collect::<Result<Vec<_>>>()?, row));
            }
        }
        found.sort_by(|(a, _), (b, _)| {
            (a.iter().zip(b).zip(&keys))
                .map(|((a, b), (_, key))| if key.descending().is_some() { (b, a) } else { (a, b) })
                .find_map(|(a, b)| a.partial_cmp(b).filter(|order| order.is_ne()))
                .unwrap_or(Ordering::Equal)
        });
        if let Some(limit) = select.limit() {
            found.truncate(limit.text().parse().unwrap_or(usize::MAX));
        }

        let mut answer = Table { columns: Vec::new(), rows: vec![Vec::new(); found.len()] };
        for column in select.columns() {
            let rows = answer.rows.iter_mut().zip(&found);
            match column {
                SelectColumns::Star(_) => {
                    answer.columns.extend_from_slice(&self.columns);
                    rows.for_each(|(out, (_, row))| out.extend_from_slice(row));
                }
                SelectColumns::Column(column) => {
                    let title = column.alias().map_or(column.text(), |alias| alias.text());
                    answer.columns.push(title.to_owned());
                    for (out, (_, row)) in rows {
                        out.push(self.evaluate(column.value(), row)?);
                    }
                }
            }
        }
        Ok(answer)
    }

    fn index(&self, cell: sql::Cell<'_>) -> Option<usize> {
        self.columns.iter().position(|column| column == cell.text())
    }

    fn evaluate(&self, expr: Expr<'_>, row: &[Value]) -> Result<Value> {
        let (number, truth) = (|expr| self.number(expr, row), |expr| self.truth(expr, row));
        let value = match expr {
            Expr::Number(it) => Value::Number(it.text().parse().expect("the token is a number")),
            Expr::String(it) => Value::Text(it.text()[1..it.text().len() - 1].replace("''", "'")),
            Expr::Cell(it) => row[self.index(it).expect("names are checked")].clone(),
            Expr::Group(it) => self.evaluate(it.value(), row)?,
            Expr::Negate(it) => Value::Number(-number(it.value())?),
            Expr::Product(it) => match (number(it.left())?, it.op().text(), number(it.right())?) {
                (a, "*", b) => Value::Number(a * b),
                (a, _, b) => Value::Number(a / b),
            },
            Expr::Sum(it) => match (number(it.left())?, it.op().text(), number(it.right())?) {
                (a, "+", b) => Value::Number(a + b),
                (a, _, b) => Value::Number(a - b),
            },
            Expr::Compare(it) => {
                let (a, b) = (self.evaluate(it.left(), row)?, self.evaluate(it.right(), row)?);
                if std::mem::discriminant(&a) != std::mem::discriminant(&b) {
                    return fail(it.span(), "the two sides have different types");
                }
                Value::Truth(match it.op().text() {
                    "=" => a == b,
                    "<" => a < b,
                    "<=" => a <= b,
                    ">" => a > b,
                    ">=" => a >= b,
                    _ => a != b,
                })
            }
            Expr::Not(it) => Value::Truth(!truth(it.value())?),
            Expr::And(it) => Value::Truth(truth(it.left())? && truth(it.right())?),
            Expr::Or(it) => Value::Truth(truth(it.left())? || truth(it.right())?),
        };
        match value {
            Value::Number(n) if !n.is_finite() => fail(expr.span(), "this has no finite value"),
            value => Ok(value),
        }
    }

    fn number(&self, expr: Expr<'_>, row: &[Value]) -> Result<f64> {
        match self.evaluate(expr, row)? {
            Value::Number(number) => Ok(number),
            _ => fail(expr.span(), "this is not a number"),
        }
    }

    fn truth(&self, expr: Expr<'_>, row: &[Value]) -> Result<bool> {
        match self.evaluate(expr, row)? {
            Value::Truth(truth) => Ok(truth),
            _ => fail(expr.span(), "this is not a condition"),
        }
    }
}

/// What a key of `ORDER BY` stands for: the column that has it as an alias, or else itself.
fn sorted_by<'t>(select: sql::Select<'t>, key: sql::Key<'t>) -> Expr<'t> {
    let aliased = select.columns().find_map(|column| match column {
        SelectColumns::Column(it) if it.alias()?.text() == key.value().text() => Some(it.value()),
        _ => None,
    });
    aliased.unwrap_or(key.value())
}

/// The lines of the answer to a query on `people`, or its errors.
fn ask(text: &str, style: Style) -> std::result::Result<Vec<String>, String> {
    let people = [("Ada", 36.0, "London"), ("Bo", 17.0, "Oslo"), ("Cy", 52.0, "Oslo")];
    let rows = people.map(|(name, age, city)| {
        vec![Value::Text(name.into()), Value::Number(age), Value::Text(city.into())]
    });
    let table =
        Table { columns: ["name", "age", "city"].map(String::from).into(), rows: rows.into() };

    let answer = table.query("people", text).map_err(|errors| {
        let report = Report::new("input", text); // what `parse` calls the text
        errors.iter().map(|error| report.render(error, style)).collect::<Vec<_>>().join("\n")
    })?;
    let show = |value: &Value| match value {
        Value::Number(number) => number.to_string(),
        Value::Text(text) => text.clone(),
        Value::Truth(truth) => truth.to_string(),
    };
    let rows = answer.rows.iter().map(|row| row.iter().map(show).collect());
    Ok([answer.columns].into_iter().chain(rows).map(|cells| cells.join(" | ")).collect())
}

fn main() -> ExitCode {
    let text = std::env::args().nth(1).unwrap_or("select * from people".into());
    match ask(&text, Style::Human) {
        Ok(lines) => println!("{}", lines.join("\n")),
        Err(errors) => {
            eprintln!("{errors}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

#[test]
fn answers_queries() {
    let ask = |text| ask(text, Style::Short);
    assert_eq!(
        ask("Select name, 1 + age * 2 AS n from people order by city desc, n desc limit 2")
            .unwrap(),
        ["name | n", "Cy | 105", "Bo | 35"]
    );
    assert_eq!(
        ask("select * from people where age = 17 or not city = 'Oslo' and age > 18").unwrap(),
        ["name | age | city", "Ada | 36 | London", "Bo | 17 | Oslo"]
    );
    assert_eq!(
        ask("select nmae from people").unwrap_err(),
        "input:1:8: error: there is no column `nmae`"
    );
}
