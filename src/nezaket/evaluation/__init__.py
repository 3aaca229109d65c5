"""Measures a detector against labels: metrics, intervals, comparisons, robustness and bias."""
