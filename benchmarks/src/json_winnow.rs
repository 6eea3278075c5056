//! JSON with winnow, to a flat tree like langyard's.

use winnow::ascii::digit1;
use winnow::combinator::{alt, dispatch, opt, peek, preceded, repeat, separated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::stream::{LocatingSlice, Location, Stateful};
use winnow::token::{any, one_of, take_while};

type Input<'a> = Stateful<LocatingSlice<&'a [u8]>, Vec<Node>>;
type Outcome = winnow::Result<(), EmptyError>;

#[derive(Debug)]
pub struct Node {
    pub kind: u16,
    pub field: u16,
    pub span: [u32; 2],
    pub descendants: u32,
}

pub fn parse(text: &str) -> Option<Vec<Node>> {
    let mut input = Input {
        input: LocatingSlice::new(text.as_bytes()),
        state: Vec::with_capacity(text.len() / 16 + 16),
    };
    (blanks, value, blanks).parse_next(&mut input).ok()?;
    input.is_empty().then_some(input.state)
}

fn node<'a, O>(
    kind: u16,
    mut inside: impl Parser<Input<'a>, O, EmptyError>,
) -> impl Parser<Input<'a>, (), EmptyError> {
    move |input: &mut Input<'a>| {
        let (start, first) = (input.current_token_start(), input.state.len());
        inside.parse_next(input)?;
        let (span, descendants) = (
            [start as u32, input.current_token_start() as u32],
            (input.state.len() - first) as u32,
        );
        input.state.push(Node { kind, field: 0, span, descendants });
        Ok(())
    }
}

fn field<'a>(field: u16) -> impl Parser<Input<'a>, (), EmptyError> {
    move |input: &mut Input<'a>| {
        input.state.last_mut().map(|node| node.field = field).ok_or(EmptyError)
    }
}

fn blanks(input: &mut Input<'_>) -> Outcome {
    take_while(0.., b" \t\r\n").void().parse_next(input)
}

fn value(input: &mut Input<'_>) -> Outcome {
    dispatch! {peek(any);
        b'"' => string,
        b'{' => node(1, (b'{', blanks, separated::<_, _, (), _, _, _, _>(0.., (member, blanks), (b',', blanks)), b'}')),
        b'[' => node(2, (b'[', blanks, separated::<_, _, (), _, _, _, _>(0.., (value, blanks), (b',', blanks)), b']')),
        b't' => node(3, "true"),
        b'f' => node(4, "false"),
        b'n' => node(5, "null"),
        _ => node(6, (opt(b'-'), alt((b'0'.void(), digit1.void())), opt((b'.', digit1)), opt((one_of(b"eE"), opt(one_of(b"+-")), digit1)))),
    }
    .parse_next(input)
}

fn member(input: &mut Input<'_>) -> Outcome {
    node(7, (string, field(1), blanks, b':', blanks, value, field(2))).parse_next(input)
}

fn string(input: &mut Input<'_>) -> Outcome {
    let plain = || take_while(0.., |byte| byte >= b' ' && byte != b'"' && byte != b'\\');
    let code = (b'u', take_while(4, |byte: u8| byte.is_ascii_hexdigit())).void();
    let escape = preceded(b'\\', alt((one_of(b"\"\\/bfnrt").void(), code)));
    node(8, (b'"', plain(), repeat::<_, _, (), _, _>(0.., (escape, plain())), b'"'))
        .parse_next(input)
}
