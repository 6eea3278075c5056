delimited[item, separator] -> $item ($separator $item):*
