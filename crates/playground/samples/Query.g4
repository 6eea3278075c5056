grammar Query;

options { caseInsensitive = true; }

query : 'select' columns+=expr (',' columns+=expr)* 'from' table=NAME ('where' test=expr)? EOF ;

// The earlier alternative binds tighter.
expr : left=expr op=('*' | '/') right=expr # Product
     | left=expr op=('+' | '-') right=expr # Sum
     | left=expr op=('<' | '>') right=expr # Comparison
     | '(' expr ')'                        # Group
     | (NAME | NUMBER)                     # Atom
     ;

NAME    : [a-z_]+ ;
NUMBER  : [0-9]+ ;
COMMENT : '/*' .*? '*/' -> channel(HIDDEN) ;
SPACE   : [ \t\r\n]+ -> skip ;
