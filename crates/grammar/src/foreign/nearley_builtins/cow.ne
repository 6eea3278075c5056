cow -> "MO" "O":+
