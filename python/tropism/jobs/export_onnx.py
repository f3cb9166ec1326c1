"""`tropism export --format onnx`."""

import os
from pathlib import Path

import onnx
from onnx import helper

from tropism.graph import network
from tropism.graph.builder import Graph
from tropism.jobs import Reply
from tropism.library import BadInputError
from tropism.policy import Policy
from tropism.policy_file import PolicyFile

# Old enough for most runtimes; the package would otherwise write its newest.
OPSET, IR_VERSION = 13, 7
LARGEST_FILE = 2**31 - 2**20  # Protobuf's limit, less room for the graph.


def run(run: str, out: str) -> Reply:
    policy = Policy.load(run)
    file = PolicyFile(Path(run))
    if file.kind.endswith("_levels"):
        raise BadInputError(f"{run} is a hierarchy, which the ONNX export lacks; use --format c")
    if sum(array.nbytes for array in file.arrays.values()) > LARGEST_FILE:
        raise BadInputError(f"the weights of {run} pass the 2 GB that an ONNX file holds")
    graph = network.build(policy, file)
    contents = _model(graph, policy).SerializeToString()
    temporary = Path(f"{out}.{os.getpid()}.tmp")
    try:
        temporary.write_bytes(contents)
        temporary.replace(out)
    except OSError as error:
        temporary.unlink(missing_ok=True)
        raise OSError(f"could not write {out}: {error.strerror}") from error
    shapes = f"{_listed(graph.inputs)} in, {_listed(graph.outputs)} out"
    return {"file": out, "bytes": len(contents), "text": f"wrote {out}: {shapes}"}


def _listed(ports: list[onnx.ValueInfoProto]) -> str:
    sizes = {port.name: port.type.tensor_type.shape.dim[1].dim_value for port in ports}
    return " and ".join(f"{name} [N, {size}]" for name, size in sizes.items())


def _model(graph: Graph, policy: Policy) -> onnx.ModelProto:
    model = helper.make_model(
        helper.make_graph(graph.nodes, "policy", graph.inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="tropism",
    )
    layout = ", ".join(f"{part.name or 'all'}: {part.low.size}" for part in policy.parts)
    facts = {"algorithm": policy.algorithm, "env": policy.env_id, "observation": layout}
    helper.set_model_props(model, facts)
    return model
