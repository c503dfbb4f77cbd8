"""The columns of a table as whole numbers that an encoder can take, and that encoder in C."""
