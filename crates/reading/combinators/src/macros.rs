//! Short ways to write rules.

/// Declares rules, which may refer to one another.
///
/// Each is a struct, whose name in a tree is the string after it, or else its own. They work with
/// any [`Text`](crate::Text), or after a first line `for MyState;` with that state.
#[macro_export]
macro_rules! rules {
    (for $state:ty; $($rules:tt)*) => { $crate::rules!(@each [impl] [$state] $($rules)*); };
    (@each $head:tt [$state:ty] $($(#[$meta:meta])* $vis:vis $rule:ident $($name:literal)? = $body:ty;)*) => {$(
        $(#[$meta])*
        $vis struct $rule;

        impl $crate::Named for $rule {
            #[inline]
            fn name() -> &'static $crate::Name {
                static NAME: $crate::Name = $crate::Name::new([$($name,)? ::core::stringify!($rule)][0]);
                &NAME
            }
        }

        $crate::rules!(@rule $head $state, $rule, $body);
    )*};
    (@rule [$($head:tt)*] $state:ty, $rule:ident, $body:ty) => {
        $($head)* $crate::Rule<$state> for $rule {
            #[inline(always)]
            fn matches(state: &mut $state) -> $crate::Outcome {
                <$body as $crate::Rule<$state>>::peek(state)?;
                <Self as $crate::Body<$state>>::call(state)
            }
        }

        $($head)* $crate::Body<$state> for $rule {
            #[inline]
            fn call(state: &mut $state) -> $crate::Outcome {
                $crate::State::enter(state)?;
                let outcome = <$body as $crate::Rule<$state>>::matches(state);
                $crate::State::leave(state);
                outcome
            }
        }
    };
    ($($rules:tt)*) => { $crate::rules!(@each [impl<AnyText: $crate::Text>] [AnyText] $($rules)*); };
}

/// The rule for a text of 1 to 256 bytes: `literal!("true")`.
#[macro_export]
macro_rules! literal {
    ($text:literal) => { $crate::literal!(@ $text, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    (@ $text:literal, $($part:literal)+) => { $crate::Literal<{ $text.len() }, $({ $crate::pack_literal($text, $part) }),+> };
}

/// The rule for one of these characters of ASCII: `one_of!("a-z_")`. A `-` at either end is itself.
#[macro_export]
macro_rules! one_of {
    ($members:literal) => { $crate::Set<{ $crate::pack_set($members) }, false> };
}

/// The rule for any character but these, which are written as for `one_of!`.
#[macro_export]
macro_rules! none_of {
    ($members:literal) => { $crate::Set<{ !$crate::pack_set($members) }, true> };
}
