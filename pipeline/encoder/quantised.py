"""Linear layers that multiply in 8 bits, which takes three fifths of the time."""

import warnings

import torch

# Inputs take 7 bits, since AVX2 adds pairs of products in 16, and would overflow.
_STEPS, _ZERO = 63, 64


class QuantisedLinear(torch.nn.Module):  # type: ignore[misc]
    """Each token has a scale of its own.

    PyTorch's dynamic layers have one for a whole batch. A token's result then depends on its batch,
    and LaBSE's few huge activations leave the others 14 times the error.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        scales = weight.abs().amax(1).double().clamp(min=1e-12) / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):  # pyproject.toml bounds the version
            rounded = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
        self._packed = torch.ops.quantized.linear_prepack(rounded, None)
        self._bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        largest = torch.maximum(tokens.amax(-1, True), -tokens.amin(-1, True)).clamp_(min=1e-12)
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        product = multiply(tokens / largest, 1 / _STEPS, _ZERO, self._packed)
        return torch.addcmul(self._bias, product, largest, out=product)


def quantise(model: torch.nn.Module) -> None:
    """Replace a model's linear layers, on the processors for which PyTorch has the kernel."""
    if "fbgemm" in torch.backends.quantized.supported_engines:
        for parent in list(model.modules()):
            for name, child in parent.named_children():
                if isinstance(child, torch.nn.Linear):
                    setattr(parent, name, QuantisedLinear(child))
