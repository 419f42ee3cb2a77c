"""Times embexplore beside its fastest peers. docs/performance.md has the method."""
