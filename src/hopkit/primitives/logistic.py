"""The logistic function and its integral on float32 vectors, to about six digits."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from hopkit.engine.compiler import instruction
from hopkit.primitives.vectors import call_llvm

# 2**f for f in [-1/2, 1/2], and atanh(z) / z as a series in z**2 for z up to 1/3: both Taylor's.
_EXP2 = [math.log(2) ** power / math.factorial(power) for power in range(6)]
_ATANH = [1 / (2 * power + 1) for power in range(5)]
_ROUNDER = 1.5 * 2**23  # adding it leaves a float32's nearest integer in the low bits


@instruction
def sigmoid_and_softplus(_: Any, vector: Any) -> Any:
    """1 / (1 + exp(-x)) and log(1 + exp(x)), lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        x = values[0]
        integers = ir.VectorType(cgutils.int32_t, vector.lanes)

        def constant(value: float) -> Any:
            return x.type([value] * vector.lanes)

        def series(coefficients: list[float], at: Any) -> Any:
            result = constant(coefficients[-1])
            for coefficient in reversed(coefficients[:-1]):
                result = call_llvm(builder, "fmuladd", result, at, constant(coefficient))
            return result

        # exp(-|x|) = 2**whole * 2**rest. The floor keeps products with it from going denormal.
        power = builder.fmul(call_llvm(builder, "fabs", x), constant(-math.log2(math.e)))
        floor = constant(-40)
        power = builder.select(builder.fcmp_ordered(">", power, floor), power, floor)
        rounded = builder.fadd(power, constant(_ROUNDER))
        rest = builder.fsub(power, builder.fsub(rounded, constant(_ROUNDER)))
        exponent = builder.shl(builder.bitcast(rounded, integers), integers([23] * vector.lanes))
        mantissa = builder.bitcast(series(_EXP2, rest), integers)
        small = builder.bitcast(builder.add(mantissa, exponent), x.type)

        positive = builder.fcmp_ordered(">", x, constant(0))
        numerator = builder.select(positive, constant(1), small)
        sigmoid = builder.fdiv(numerator, builder.fadd(small, constant(1)))

        # log(1 + t) = 2 atanh(t / (2 + t))
        z = builder.fdiv(small, builder.fadd(small, constant(2)))
        ramp = builder.select(positive, x, constant(0))
        softplus = call_llvm(
            builder, "fmuladd", builder.fadd(z, z), series(_ATANH, builder.fmul(z, z)), ramp
        )
        return context.make_tuple(builder, signature.return_type, [sigmoid, softplus])

    return types.UniTuple(vector, 2)(vector), emit
