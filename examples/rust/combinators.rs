//! A grammar of types, over tokens of its own, with actions in place of a tree.

use langyard::combinators::*;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Digit(i64),
    Sign(char),
}

struct Calculator<'a> {
    keys: &'a [Key],
    next: usize,
    /// Each result goes on top, so backtracking only has to shorten this.
    results: Vec<i64>,
}

impl State for Calculator<'_> {
    type Position = (usize, usize);

    fn position(&self) -> Self::Position {
        (self.next, self.results.len())
    }

    fn restore(&mut self, (next, results): Self::Position) {
        self.next = next;
        self.results.truncate(results);
    }

    fn offset(&self) -> usize {
        self.next
    }

    fn advance(&mut self) -> bool {
        self.keys.get(self.next).inspect(|_| self.next += 1).is_some()
    }

    fn complete_node(&mut self, name: &'static Name, (_, first): Self::Position, _: bool) {
        let parts = self.results.drain(first..);
        let result = if name.as_str() == "Sum" { parts.sum() } else { parts.product() };
        self.results.push(result);
    }
}

struct Digit;
struct Sign<const SIGN: char>;

impl Rule<Calculator<'_>> for Digit {
    fn matches(state: &mut Calculator<'_>) -> Outcome {
        let Some(&Key::Digit(value)) = state.keys.get(state.next) else { return Err(Miss::Failed) };
        state.results.push(value);
        Any::matches(state)
    }
}

impl<const SIGN: char> Rule<Calculator<'_>> for Sign<SIGN> {
    fn matches(state: &mut Calculator<'_>) -> Outcome {
        if state.keys.get(state.next) == Some(&Key::Sign(SIGN)) {
            Any::matches(state)
        } else {
            Err(Miss::Failed)
        }
    }
}

rules! {
    for Calculator<'_>;
    Sum = List<Store<Product>, Sign<'+'>>;
    Product = List<Or<(Digit, Group)>, Sign<'*'>>;
    Group = Seq<(Sign<'('>, Store<Sum>, Finao<Sign<')'>>)>;
}

fn main() -> Result<(), Miss> {
    let key = |it: char| it.to_digit(10).map_or(Key::Sign(it), |digit| Key::Digit(digit.into()));
    let keys: Vec<Key> = "2*(3+4)+1".chars().map(key).collect();
    let mut calculator = Calculator { keys: &keys, next: 0, results: Vec::new() };
    Seq::<(Store<Sum>, End)>::matches(&mut calculator)?;
    assert_eq!(calculator.results, [15]);
    println!("{}", calculator.results[0]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
