"""Speed and memory beside scikit-learn; run with ``python -m benchmarks``."""
