"""Calling a record's methods through function pointers, so that the costs of compiling add.

A kernel that takes a `Handle` is compiled once for an interface, and each class that implements the
interface is compiled once, whichever kernels call it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, NamedTuple, get_args, get_type_hints

import numpy as np
from numba.core import cgutils, types
from numba.core.typing import signature
from numba.extending import as_numba_type, lower_builtin
from numba.np.numpy_support import from_dtype

from ..arrays import Words
from .compiling import METHODS, Function, compile_part, entry, intrinsic, link, typed_call

_MOST_WORDS = 1024
_SIGNATURES: dict[Callable[..., Any], Any] = {}


class _Pointers(NamedTuple):
    record: Words  # (_MOST_WORDS,): the target's fields, as kernels read them.
    methods: Words  # (virtual methods,): the addresses of the target's.


class Handle(_Pointers):
    """Stands in for its `target` in a kernel. A subclass names the `interface`."""

    interface: ClassVar[type]
    unroll: ClassVar[bool] = False  # Whether the loops in the target's methods are unrolled.
    target: Any

    def __init_subclass__(cls) -> None:
        for slot, method in enumerate(_virtual_methods(cls.interface)):
            setattr(cls, method.__name__, _call_through(slot, method))

    @classmethod
    def of(cls, target: Any) -> Any:
        slots = len(_virtual_methods(cls.interface))
        handle = cls(np.empty(_MOST_WORDS, np.uint64), np.empty(slots, np.uint64))
        handle.target = target  # This also keeps alive the arrays that `record` points to.
        _BIND[cls.unroll](handle, target)
        return handle

    def __reduce__(self) -> Any:
        """A copy must not keep the addresses of the original's arrays."""
        return self.of, (self.target,)


def virtual(method: Function) -> Function:
    """A method of an interface that kernels call. Its annotations are its compiled types.

    Its body serves for a class that lacks the method.
    """
    *arguments, result = map(_numba_type, get_type_hints(method).values())
    _SIGNATURES[method] = signature(result, *arguments)
    return method


def _numba_type(annotation: Any) -> Any:
    """An array is a contiguous vector."""
    if not get_args(annotation):
        return as_numba_type(annotation)
    (scalar,) = get_args(get_args(annotation)[-1])
    return from_dtype(np.dtype(scalar))[::1]


@cache
def _virtual_methods(interface: type) -> list[Callable[..., Any]]:
    return [method for method in _SIGNATURES if vars(interface).get(method.__name__) is method]


def _data(context: Any, builder: Any, handle: Any, value: Any, field: str) -> Any:
    array = context.get_getattr(handle, field)(context, builder, handle, value, field)
    return context.make_array(handle.fields[field])(context, builder, array).data


def _call_through(slot: int, method: Callable[..., Any]) -> Callable[..., Any]:
    """The handle's method that calls the address in this slot."""
    declared = _SIGNATURES[method]
    arguments = types.voidptr, *declared.args

    def forward(*_: Any) -> None:
        raise TypeError("only kernels can call a handle's methods")

    @lower_builtin(forward, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, given: Any, values: Any) -> Any:
        convention, handle = context.call_conv, (given.args[0], values[0])
        address = builder.load(
            cgutils.gep(builder, _data(context, builder, *handle, "methods"), slot)
        )
        kind = convention.get_function_type(declared.return_type, arguments)
        record = builder.bitcast(_data(context, builder, *handle, "record"), cgutils.voidptr_t)
        status, result = convention.call_function(
            builder,
            builder.inttoptr(address, kind.as_pointer()),
            declared.return_type,
            arguments,
            [record, *values[1:]],
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    METHODS[forward] = typed_call(
        forward, lambda given: signature(declared.return_type, given[0], *declared.args)
    )
    return forward


@intrinsic
def _fill(_: Any, handle: Any, target: Any) -> Any:
    """Copy the target's record into the handle, and the addresses of its compiled methods."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        size = context.get_abi_sizeof(values[1].type.pointee)
        if size > 8 * _MOST_WORDS:
            raise TypeError(f"{target.python_class.__name__} has too many fields for a handle")
        record, methods = (_data(context, builder, handle, values[0], at) for at in handle.fields)
        cgutils.raw_memcpy(builder, record, values[1], cgutils.intp_t(size), 1)
        for slot, method in enumerate(_virtual_methods(handle.python_class.interface)):
            declared = _SIGNATURES[method]
            implementation = getattr(target.python_class, method.__name__, method)
            part = compile_part(implementation, (target, *declared.args), declared.return_type)
            link(context, part)
            function = context.declare_function(builder.module, part.fndesc)
            address = builder.ptrtoint(function, methods.type.pointee)
            builder.store(address, cgutils.gep(builder, methods, slot))

    return types.void(handle, target), emit


def _bind(handle: Handle, target: Any) -> None:
    _fill(handle, target)


_BIND = {unroll: entry(_bind, unroll=unroll) for unroll in (False, True)}
