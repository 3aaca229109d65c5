"""Repeats the experiments of the two papers behind Nezaket."""
