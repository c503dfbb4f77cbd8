"""One description for each kind of circuit. Every command works from these."""
