//! The rules that work on any input. Without optimization, inlining them would only waste stack.

use std::marker::PhantomData;

use crate::text::Wanted;
use crate::{Miss, Named, Outcome, Rule, State};

/// Each rule of a tuple in turn: `Seq<(A, B, C)>`. A tuple may have up to 16.
pub struct Seq<Rules>(PhantomData<Rules>);
/// The first rule of a tuple that matches: `Or<(A, B, C)>`.
pub struct Or<Rules>(PhantomData<Rules>);
/// The rule as often as it matches and gets on.
pub struct Star<R>(PhantomData<R>);
/// The same, at least once.
pub type Plus<R> = Seq<(R, Star<R>)>;
/// The rule or nothing.
pub type Opt<R> = Repeat<R, 0, 1>;
/// The rule from `MIN` to `MAX` times.
pub struct Repeat<R, const MIN: usize, const MAX: usize = MIN>(PhantomData<R>);
/// One item or more, with a separator between them.
pub type List<Item, Separator> = Seq<(Item, Star<Seq<(Separator, Item)>>)>;
/// Nothing, where the rule would match.
pub struct At<R>(PhantomData<R>);
/// Nothing, where the rule would not match.
pub struct NotAt<R>(PhantomData<R>);
/// `Each` again and again, up to and with the first match of `Stop`.
pub struct Until<Stop, Each = Any>(PhantomData<(Stop, Each)>);
/// One element of the input; in a text, a character.
pub struct Any;
/// The end of the input.
pub struct End;
/// "Failure is not an option": the rule, or else the parse stops.
pub struct Finao<R>(PhantomData<R>);
/// The rule, as a node with its name.
pub type Store<R> = Stored<R, false>;
/// The rule, as a leaf with its name and its text. Errors name the token, and not its parts.
pub type Token<R> = Stored<R, true>;
/// The rule, whose name becomes the field of its nodes.
pub struct Field<R>(PhantomData<R>);

pub struct Stored<R, const IS_TOKEN: bool>(PhantomData<R>);

macro_rules! tuples {
    () => {};
    ($first:ident $($rule:ident)*) => {
        impl<S: State, $first: Rule<S>, $($rule: Rule<S>),*> Rule<S> for Seq<($first, $($rule,)*)> {
            #[inline(always)]
            fn peek(state: &mut S) -> Outcome {
                $first::peek(state)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn matches(state: &mut S) -> Outcome {
                let start = state.position();
                $first::matches(state)?;
                let outcome = Ok(())$(.and_then(|()| $rule::matches(state)))*;
                if outcome == Err(Miss::Failed) {
                    state.restore(start);
                }
                outcome
            }
        }

        impl<S: State, $first: Rule<S>, $($rule: Rule<S>),*> Rule<S> for Or<($first, $($rule,)*)> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn matches(state: &mut S) -> Outcome {
                $first::matches(state)$(.or_else(|miss| if miss == Miss::Failed { $rule::matches(state) } else { Err(miss) }))*
            }
        }

        tuples!($($rule)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P);

impl<S: State, R: Rule<S>> Rule<S> for Star<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        R::repeat(state)
    }
}

impl<S: State, R: Rule<S>, const MIN: usize, const MAX: usize> Rule<S> for Repeat<R, MIN, MAX> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        const { assert!(MIN <= MAX, "the least count comes first") };
        let start = state.position();
        for count in 0..MAX {
            let offset = state.offset();
            match R::matches(state) {
                Ok(()) if count < MIN || state.offset() > offset => {}
                Err(Miss::Failed) if count < MIN => {
                    state.restore(start);
                    return Err(Miss::Failed);
                }
                Ok(()) | Err(Miss::Failed) => break,
                stopped => return stopped,
            }
        }
        Ok(())
    }
}

impl<S: State, R: Rule<S>> Rule<S> for At<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        let start = state.position();
        R::matches(state).inspect(|()| state.restore(start))
    }
}

impl<S: State, R: Rule<S>> Rule<S> for NotAt<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        state.enter_negation();
        let outcome = At::<R>::matches(state);
        state.leave_negation(outcome.is_ok());
        match outcome {
            Ok(()) => Err(Miss::Failed),
            Err(Miss::Failed) => Ok(()),
            stopped => stopped,
        }
    }
}

impl<S: State, Stop: Rule<S>, Each: Rule<S>> Rule<S> for Until<Stop, Each> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        Seq::<(Star<Seq<(NotAt<Stop>, Each)>>, Stop)>::matches(state)
    }
}

impl<S: State> Rule<S> for Any {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        if state.advance() { Ok(()) } else { Wanted::More.fail(state) }
    }
}

impl<S: State> Rule<S> for End {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        let start = state.position();
        if !state.advance() {
            return Ok(());
        }
        state.restore(start);
        Wanted::End.fail(state)
    }
}

impl<S: State, R: Rule<S>> Rule<S> for Finao<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        R::matches(state).map_err(|_| Miss::Stopped)
    }
}

impl<S: State, R: Rule<S> + Named, const IS_TOKEN: bool> Rule<S> for Stored<R, IS_TOKEN> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        let start = state.position();
        state.start_node(R::name());
        let outcome = R::matches(state);
        match outcome {
            Ok(()) => state.complete_node(R::name(), start, IS_TOKEN),
            Err(_) => state.abandon_node(R::name(), IS_TOKEN),
        }
        outcome
    }
}

impl<S: State, R: Rule<S> + Named> Rule<S> for Field<R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matches(state: &mut S) -> Outcome {
        let start = state.position();
        R::matches(state).inspect(|()| state.label_nodes(R::name(), start))
    }
}
