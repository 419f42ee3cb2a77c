"""Tables with named columns, and the rule that says what each column is for.

`delimited`, `plain_data` and `parquet` each turn a file into a `Grid` of `Column`s. For text, `separators` first
cuts the lines into cells, and `top` finds the heading. `rule` picks among the columns, in the same way for
models, labels, word lists and benchmarks.
"""
