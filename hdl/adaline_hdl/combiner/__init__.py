"""The linear combiner: the core on multi-bit samples. With a delay line, a filter."""
