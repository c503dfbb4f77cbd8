"""One module for each kind of file. Each gives a `TextTable`, or a logic function."""
