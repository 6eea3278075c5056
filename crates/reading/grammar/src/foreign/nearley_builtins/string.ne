dqstring  -> `"` dstrchar:* `"`
sqstring  -> `'` sstrchar:* `'`
btstring  -> [`] [^`]:* [`]
dstrchar  -> [^\n"\\] | [\\] strescape
sstrchar  -> [^\n'\\] | [\\] (strescape | `'`)
strescape -> [bfnrt"/\\] | "u" [\dA-Fa-f] [\dA-Fa-f] [\dA-Fa-f] [\dA-Fa-f]
