"""The measurements in docs/benchmarks.md and the model card. Run each with `python -m`."""
