"""The TumorLens library."""
