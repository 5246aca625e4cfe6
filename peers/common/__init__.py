"""What the comparisons and the benchmarks share."""
