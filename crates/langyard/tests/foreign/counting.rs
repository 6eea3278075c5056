//! Counting derivations, against brute force.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use langyard::{Grammar, Notation};

use super::seeds;

/// A digit is a rule, and a letter itself.
type Rules = Vec<Vec<Vec<u8>>>;

fn load(text: &str) -> Grammar {
    Grammar::from_text(Notation::Nearley, text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn count(grammar: &Grammar, text: &str) -> String {
    grammar.count_derivations(text).unwrap().to_string()
}

/// Counts the derivations up to one more level of depth in each round. Only a count that is
/// infinite goes on growing.
fn brute_force(rules: &Rules, text: &[u8]) -> String {
    type Counts<'a> = HashMap<(u8, &'a [u8]), u64>;
    fn ways<'a>(symbols: &[u8], text: &'a [u8], known: &Counts<'a>) -> u64 {
        let [first, rest @ ..] = symbols else { return text.is_empty().into() };
        let at = |split| {
            let (left, right) = text.split_at(split);
            let own = known.get(&(*first, left)).copied().unwrap_or((left == [*first]).into());
            if own == 0 { 0 } else { own.saturating_mul(ways(rest, right, known)) }
        };
        (0..=text.len()).map(at).fold(0, u64::saturating_add)
    }
    let parts: Vec<&[u8]> =
        (0..=text.len()).flat_map(|end| (0..=end).map(move |start| &text[start..end])).collect();
    let (mut known, mut totals, deepest) =
        (Counts::new(), Vec::new(), rules.len() * (text.len() + 1) + 1);
    for _ in 0..2 * deepest {
        let before = known.clone();
        for (name, options) in (b'0'..).zip(rules) {
            known.extend(parts.iter().map(|&part| {
                (
                    (name, part),
                    options.iter().map(|it| ways(it, part, &before)).fold(0, u64::saturating_add),
                )
            }));
        }
        totals.push(known[&(b'0', text)]);
    }
    match totals[deepest - 1] {
        total if total == u64::MAX || totals.last() != Some(&total) => "infinite".to_owned(),
        total => total.to_string(),
    }
}

/// How many trees a text has, up to a few. Empty nodes do not count.
fn trees(rules: &Rules, text: &[u8]) -> usize {
    type Known<'a> = HashMap<(u8, &'a [u8]), BTreeSet<String>>;
    fn ways<'a>(symbols: &[u8], text: &'a [u8], known: &Known<'a>) -> Vec<String> {
        let [first, rest @ ..] = symbols else {
            return Vec::from_iter(text.is_empty().then(String::new));
        };
        let at = |split| {
            let (left, right) = text.split_at(split);
            let letter = (left == [*first]).then(|| char::from(*first).to_string());
            let own = Vec::from_iter(
                known.get(&(*first, left)).into_iter().flatten().cloned().chain(letter),
            );
            let rests = if own.is_empty() { Vec::new() } else { ways(rest, right, known) };
            Vec::from_iter(
                own.iter().flat_map(|own| rests.iter().map(move |rest| format!("{own}{rest}"))),
            )
        };
        (0..=text.len()).flat_map(at).collect()
    }
    let mut known = Known::new();
    for part in (0..=text.len())
        .flat_map(|length| (length..=text.len()).map(move |end| &text[end - length..end]))
    {
        for (name, options) in (0..2 * rules.len() + 1).flat_map(|_| (b'0'..).zip(rules)) {
            let found = Vec::from_iter(options.iter().flat_map(|it| ways(it, part, &known)));
            let own = known.entry((name, part)).or_default();
            for inside in found {
                own.extend(
                    (own.len() < 2).then(|| {
                        if part.is_empty() { inside } else { format!("({name}{inside})") }
                    }),
                );
            }
        }
    }
    known[&(b'0', text)].len()
}

#[test]
fn random_grammars_count_as_brute_force_does() {
    let mut seen = HashMap::<&str, usize>::new();
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let option =
            |rng: &mut Rng| (0..rng.usize(..4)).map(|_| *rng.choice(b"aab012").unwrap()).collect();
        let rules: Rules =
            (0..3).map(|_| (0..rng.usize(1..4)).map(|_| option(rng)).collect()).collect();
        let symbol = |&it: &u8| {
            if it.is_ascii_digit() {
                format!(" r{}", char::from(it))
            } else {
                format!(" \"{}\"", char::from(it))
            }
        };
        let options = rules
            .iter()
            .enumerate()
            .flat_map(|(rule, options)| options.iter().map(move |it| (rule, it)));
        let source: String = options
            .map(|(rule, it)| {
                format!("r{rule} -> null{}\n", it.iter().map(symbol).collect::<String>())
            })
            .collect();
        let grammar = load(&source);
        let samples = (0..3)
            .filter_map(|seed| grammar.sample(seed, 5))
            .inspect(|it| assert_ne!(count(&grammar, it), "0"));
        for text in samples.chain(["", "a", "ab", "aaa", "abab"].map(str::to_owned)) {
            let (expected, tree) = (brute_force(&rules, text.as_bytes()), grammar.parse(&text));
            assert_eq!(count(&grammar, &text), expected, "{text:?}\n{source}");
            let verdict = tree
                .errors()
                .first()
                .map_or("1", |it| if it.message.contains("ambiguous") { "many" } else { "0" });
            let different = ["0", "1", "many"][trees(&rules, text.as_bytes()).min(2)];
            assert_eq!(verdict, different, "{text:?}\n{source}");
            assert!(verdict == "0" || tree.root().text() == text, "{text:?}\n{source}");
            *seen.entry(verdict).or_default() += 1;
        }
    }
    assert!(seen.len() == 3 && seen.values().all(|&count| count > 100), "{seen:?}");
}

#[test]
fn a_long_sum_is_counted_from_the_forest() {
    let total = count(&load(r#"sum -> sum "+" sum | "1""#), &["1"; 200].join("+"));
    assert_eq!((&total[..12], total.len()), ("129013158064", 117), "the 199th Catalan number");
}

/// A quadratic parse would be refused, long before the end.
#[test]
fn long_lists_stay_within_the_budget() {
    let text = ["x"; 100_000].join(",");
    for rules in [
        r#"list -> list "," "x" | "x""#,
        r#"list -> "x" "," list | "x""#,
        r#"list -> "x" rest  rest -> "," list | null"#,
        r#"list -> "x" ("," list):?"#,
        r#"all -> list ",x"  list -> "x" "," list | "x""#,
        r#"list -> item  item -> "x" | "x" "," list"#,
    ] {
        let grammar = load(rules);
        let tree = grammar.parse(&text);
        assert_eq!((tree.errors(), tree.nodes().len() >= 100_000), (&[][..], true), "{rules}");
    }
}

#[test]
fn work_past_the_budget_is_refused() {
    let refusal =
        load(r#"all -> all all | "x""#).count_derivations(&"x".repeat(5_000)).unwrap_err();
    assert_eq!(refusal.diagnostics()[0].message, "parsing this input takes too much work");
}
