wschar -> [\t\n\v\f ]
_      -> wschar:*
__     -> wschar:+
