//! A host's own types, and its decimals and dates, on both backends.

use langyard::{Backend, Grammar, Host, HostType};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Money {
    cents: i64,
    currency: String,
}

fn euros(cents: i64) -> Money {
    Money { cents, currency: "EUR".into() }
}

fn host() -> Host {
    let add = |left: Money, right: Money| match left.currency == right.currency {
        true => Ok(Money { cents: left.cents + right.cents, ..left }),
        false => Err("the currencies differ"),
    };
    let times = |count: i64, it: Money| Ok::<_, String>(Money { cents: it.cents * count, ..it });
    let money = HostType::<Money>::new("Money")
        .text(|it| format!("{} {}", it.cents, it.currency))
        .order(|left, right| {
            (left.currency == right.currency).then(|| left.cents.cmp(&right.cents))
        })
        .field("currency", |it| it.currency)
        .field("amount", |it| format!("{}e-2", it.cents))
        .method("halves", |it: Money| vec![euros(it.cents / 2), euros(it.cents - it.cents / 2)])
        .operator("+", add)
        .operator("*", times)
        .operator("-", |it: Money| Ok::<_, String>(Money { cents: -it.cents, ..it }));
    let host = Host::new().own_type(money).parameter::<Money>("price");
    let host = host.function("dollars", |cents: i64| Money { cents, currency: "USD".into() });
    let host = host.function("due", |day: String| (day.clone(), vec![day]));
    host.typed("Money.amount", "Decimal").unwrap().typed("due", "(Date) -> (Date, Date[])").unwrap()
}

fn ast(text: &str) -> langyard::Ast {
    Grammar::bundled("cls").unwrap().ast("rule", text).unwrap()
}

#[test]
fn programs_use_them() {
    let cases = [
        ("price + 2 * price", Ok(r#"{"cents":753,"currency":"EUR"}"#)),
        (
            r#"[str(-price), type(price), price is Money, price.amount]"#,
            Ok(r#"["-251 EUR","Money",true,2.51]"#),
        ),
        ("price.halves().map((it) -> it.amount)", Ok("[1.25,1.26]")),
        (
            "[price.halves().sum() == price, price == dollars(251), price > -price]",
            Ok("[true,false,true]"),
        ),
        (r#"const d = due(Date("2026-12-31")); [d[0].year, d[1][0].day]"#, Ok("[2026,31]")),
        ("price + dollars(1)", Err("+: the currencies differ")),
        ("price < dollars(1)", Err("these two values of Money have no order")),
        ("price * 2", Err("unsupported operands for *: Money and Int")),
        ("price.cents", Err("no member 'cents' on Money")),
    ];
    for backend in [Backend::Interpreter, Backend::Wasm] {
        let instance = |text| host().backend(backend).compile(&ast(text)).unwrap().instance();
        for (text, expected) in cases {
            let outcome = instance(text).run_to_json((euros(251),));
            let outcome = outcome.as_deref().map_err(|it| &*it.diagnostics()[0].message);
            assert_eq!(outcome, expected, "{text} on {backend:?}");
        }
        assert_eq!(instance("-price").run::<Money>((euros(1),)).unwrap(), euros(-1));
        assert_eq!(instance("price.amount").run::<String>((euros(150),)).unwrap(), "1.50");
        assert!(instance("price").run::<()>((5,)).unwrap_err().to_string().contains("no Money"));
    }
}

#[test]
fn the_checker_knows_them() {
    let sound = "const all: Money[] = price.halves(); (2 * all.sum()).amount.round(1) > 1";
    assert_eq!(host().check(&ast(sound)), []);
    let found = host().check(&ast("[price.curency, price + 1, price * 2, price < 5, due(5)]"));
    assert_eq!(
        found.iter().map(|it| &*it.message).collect::<Vec<_>>(),
        [
            "Money has no member `curency`; did you mean `currency`?",
            "`+` does not work on Money and Int",
            "`*` does not work on Money and Int",
            "`<` does not work on Money and Int",
            "argument 1 of `due` must be Date, but this is Int",
        ]
    );
}
