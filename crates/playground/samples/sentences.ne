# Choices have no order here, so a text may have two readings.
@builtin "whitespace.ne"

text -> (sentence _):+
sentence -> thing __ verb __ thing "."

thing -> article __ (adjective __):* noun

article -> "the"i | "a"i
adjective -> "quick" | "brown" | "lazy"
noun -> "fox" | "dog"
verb -> "chases" | "ignores"
