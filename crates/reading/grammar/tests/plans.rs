//! That each optimization takes effect. That it changes no result is tested with the engines.

use langyard_grammar::{Checked, Optimizations};
use langyard_plan::{Op, Plan};

/// How many operations of the optimized plan `is_counted` picks.
fn count(grammar: &str, is_counted: impl Fn(&Op) -> bool) -> usize {
    let checked = Checked::from_yard(grammar).unwrap();
    let plan: Plan = checked.compile(checked.start(), Optimizations::ALL).unwrap().fast;
    let mut count = 0;
    for proc in plan.reachable(&[]) {
        plan.visit(plan.proc(proc).body, &mut |op| count += usize::from(is_counted(&plan[op])));
    }
    count
}

fn backtracks(op: &Op) -> bool {
    match op {
        Op::Choice(arms) => arms.iter().any(|arm| arm.backtracks),
        Op::Loop(arm) => arm.backtracks,
        _ => false,
    }
}

#[test]
fn a_prefix_behind_rules_labels_and_options_is_matched_once() {
    for rules in [
        r#"x = many | id; many = id id+;"#,
        r#"x = set | call; set = target:id "="; call = callee:id "(";"#,
        r#"x = group | tuple; group = "(" id ")"; tuple = "(" (id ",")? ")";"#,
    ] {
        assert_eq!(count(&format!("token id = [a-z]; {rules}"), backtracks), 0, "{rules}");
    }
}

#[test]
fn a_list_in_brackets_saves_no_state() {
    assert_eq!(count(r#"list = "[" (list | [0-9]) ** "," "]";"#, backtracks), 0);
}

#[test]
fn loops_over_characters_become_scans() {
    let is_scan = |op: &Op| matches!(op, Op::Scan(_));
    assert_eq!(count(r#"token name = ([a-z] | "_" | digit)*; digit = [0-9];"#, is_scan), 1);
    assert_eq!(count(r#"token comment = "/*" (!"*/" .)* "*/";"#, is_scan), 2);
}

#[test]
fn only_recursion_needs_a_call() {
    let grammar = r#"token id = [a-z]; value = id | list; list = "[" value* "]";"#;
    assert_eq!(count(grammar, |op| matches!(op, Op::Call(_))), 2);
}

#[test]
fn a_field_is_written_with_its_node() {
    assert_eq!(
        count(r#"token id = [a-z]; pair = key:id value:(id | dot); dot = ".";"#, |op| matches!(
            op,
            Op::Field(_)
        )),
        0
    );
}

#[test]
fn a_character_after_forbidden_ones_is_one_class() {
    let grammar = r#"token text = "'" (!("'" | "\\") . | "\\" .)* "'";"#;
    assert_eq!(count(grammar, |op| matches!(op, Op::Look { .. })), 0);
    assert_eq!(count(grammar, backtracks), 0);
}

#[test]
fn a_long_literal_is_not_copied() {
    let grammar = format!(r#"start = t t t; token t = "{}"{{8}};"#, "x".repeat(20_000));
    assert_eq!(count(&grammar, |op| matches!(op, Op::Bytes(_))), 1);
}
