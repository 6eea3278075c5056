//! JSON as types, with the tree of the bundled grammar. The benchmarks use this file too.

use langyard::combinators::*;

type Blanks = Star<one_of!(" \t\r\n")>;
type Items<Item> = Opt<List<Seq<(Item, Blanks)>, Seq<(Char<','>, Blanks)>>>;
type Digits = Plus<one_of!("0-9")>;
type Escape = Seq<(
    Char<'\\'>,
    Or<(one_of!("\"\\/bfnrt"), Seq<(Char<'u'>, Repeat<one_of!("0-9A-Fa-f"), 4>)>)>,
)>;
type Plain = Star<none_of!("\"\\\0-\x1F")>;
type Fraction = Seq<(Char<'.'>, Digits)>;
type Exponent = Seq<(one_of!("eE"), Opt<one_of!("+-")>, Digits)>;

rules! {
    pub Document = Seq<(Blanks, Value, Blanks)>;
    Value "value" = Or<(Token<Quoted>, Store<Object>, Store<Array>, Token<Number>, Token<True>, Token<False>, Token<Null>)>;
    Object "object" = Seq<(Char<'{'>, Blanks, Items<Store<Member>>, Char<'}'>)>;
    Member "member" = Seq<(Field<Key>, Blanks, Char<':'>, Blanks, Field<Value>)>;
    Key "key" = Token<Quoted>;
    Array "array" = Seq<(Char<'['>, Blanks, Items<Value>, Char<']'>)>;
    Quoted "string" = Seq<(Char<'"'>, Plain, Star<Seq<(Escape, Plain)>>, Char<'"'>)>;
    Number "number" = Seq<(Opt<Char<'-'>>, Or<(Char<'0'>, Digits)>, Opt<Fraction>, Opt<Exponent>)>;
    True "true" = literal!("true");
    False "false" = literal!("false");
    Null "null" = literal!("null");
}
