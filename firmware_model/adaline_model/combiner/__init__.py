"""The linear combiner: the element on multi-bit samples, with a number as its desired response."""
