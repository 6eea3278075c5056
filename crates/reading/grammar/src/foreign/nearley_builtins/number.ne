unsigned_int     -> [\d]:+
int              -> [+\-]:? [\d]:+
unsigned_decimal -> [\d]:+ ([.] [\d]:+):?
decimal          -> [\-]:? [\d]:+ ([.] [\d]:+):?
percentage       -> decimal [%]
jsonfloat        -> [\-]:? [\d]:+ ([.] [\d]:+):? ("e"i [+\-]:? [\d]:+):?
