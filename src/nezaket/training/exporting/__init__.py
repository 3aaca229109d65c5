"""Turns torch networks into the ONNX graphs that bundles hold."""
