"""Tables with named columns, and the rule that says what each column is for."""
