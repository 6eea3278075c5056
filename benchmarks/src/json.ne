document -> _ value _
value -> object | array | string | number | "true" | "false" | "null"
object -> "{" _ "}" | "{" _ member (_ "," _ member):* _ "}"
member -> string _ ":" _ value
array -> "[" _ "]" | "[" _ value (_ "," _ value):* _ "]"
string -> "\"" ([^"\\] | "\\" .):* "\""
number -> "-":? [0-9]:+ ("." [0-9]:+):? ([eE] [+-]:? [0-9]:+):?
_ -> [ \n\r\t]:*
