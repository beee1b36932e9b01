"""Named benchmarks, and folders of users' own labelled proteins."""
