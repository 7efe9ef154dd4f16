"""Feature sets: a cohort in, a float32 table with one row for each of `cohort.samples` out. See `registry`."""
