"""A policy as an ONNX graph, from raw observations to actions in the environment's units."""
