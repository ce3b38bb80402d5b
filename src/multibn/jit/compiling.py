"""The decorators that make a function a kernel.

Numba makes machine code for every function, with all that it calls, so a kernel five calls deep
would be optimised five times. Here only an `entry` becomes machine code, once, as one program.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

import numba.extending
from llvmlite import binding as llvm
from numba.core import codegen, compiler, config, types
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing import templates

from .caching import KernelCache
from .lowering import ShortLowering
from .records import Record, by_reference, mark_references

Function = TypeVar("Function", bound=Callable[..., Any])

_numba: Any = numba  # Its type stubs know only the public options.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _numba.extending.intrinsic

METHODS: dict[object, type] = {}
"""Numba's typing template for each function that kernels can call."""

_INLINED: set[object] = set()

_NEEDLESS = {"inline_closure_likes", "inline_overloads", "ir_legalization", "nopython_rewrites"}
"""Numba's passes for closures, array expressions and reference counts, which kernels do without."""


def entry(function: Function, *, unroll: bool = False) -> Function:
    """A kernel that Python calls. It is compiled for the types of its arguments, and cached.

    Unrolling its loops nearly doubles the time that LLVM takes, and seldom pays.
    """
    options = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True}
    pipeline: Any = partial(_ProgramCompiler, unroll)
    kernel: Any = _Entry(function, {}, {"nopython": True, **options}, pipeline)
    kernel._cache = KernelCache(function)
    return kernel


def inner(function: Function) -> Function:
    """A function that kernels call, or a method of a NamedTuple that they call.

    The tuple's class picks the method when the caller is compiled. Calls are never inlined.
    """

    @_numba.extending.lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        part = compile_part(function, tuple(signature.args), None)
        link(context, part)
        return context.call_internal(builder, part.fndesc, part.signature, values)

    call = typed_call(function, lambda given: compile_part(function, given, None).signature)
    templates.infer_global(function, types.Function(call))
    METHODS[function] = call
    return function


def inline(function: Function) -> Function:
    """The same, but always inlined: for a function that is very short, or has one caller."""
    _INLINED.add(function)
    return inner(function)


@cache
def compile_part(function: Callable[..., Any], arguments: tuple[Any, ...], result: Any) -> Any:
    """Compile a function as far as LLVM code. If `result` is None, its type is inferred."""
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", function in _INLINED
    typing, target = _TYPING, cpu_target.target_context
    part = _Part(target.codegen(), function.__qualname__)
    return _Compiler(typing, target, part, arguments, result, flags, {}).compile_extra(function)


def link(context: Any, part: Any) -> None:
    """Add a part, and those that it calls, to the code that is being compiled."""
    context.add_linking_libs([part.library, *part.library._linking_libraries])


def typed_call(function: Callable[..., Any], signature_for: Callable[[Any], Any]) -> type:
    """A typing template that gets a call's signature from the types of its arguments."""

    class Call(templates.AbstractTemplate):
        key = staticmethod(function)
        this = None  # As a method, the type of its record.

        def generic(self, arguments: Any, _: Any) -> Any:
            given = [self.this, *arguments] if self.this else arguments
            signature = signature_for(tuple(map(types.unliteral, given)))
            if self.this:
                return signature.replace(recvr=self.this, args=signature.args[1:])
            return signature

    return Call


@templates.infer_getattr
class _Members(templates.AttributeTemplate):
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:  # type: ignore[override]
        if name in record.fields:
            return record.fields[name]
        call = METHODS.get(getattr(record.python_class, name, None))
        return call and types.BoundFunction(call, record)


class _RememberedTyping:
    """Numba's typing context, which would work out each call's type again in every round."""

    def __init__(self, context: Any) -> None:
        self._context, self._resolve = context, cache(self._resolve_anew)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        return self._resolve(function, *arguments, **dict(keywords))

    def _resolve_anew(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return self._context.resolve_function_type(function, arguments, keywords)


_TYPING = _RememberedTyping(cpu_target.typing_context)


class _Entry(CPUDispatcher):
    _types_active_call: set[Any]

    def typeof_pyval(self, value: Any) -> Any:
        kind = by_reference(super().typeof_pyval(value))
        self._types_active_call.add(kind)  # Numba forgets a type that nothing refers to.
        return kind


class _Library(codegen.JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN"):  # Numba's functions, and not C's.
                mark_references(function, self._codegen.target_data)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Functions are optimised later, with the whole program."""
        module.data_layout = self._codegen._data_layout


class _Part(_Library):
    """The LLVM code of one function, which waits to be linked into a program."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            is_exported = function.blocks and not function.linkage
            if is_exported and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._finalized = True


class _Program(_Library):
    """An entry with all the parts that it calls."""

    unroll = False

    def _optimize_final_module(self) -> None:
        """As private functions, the parts lose the arguments that they never read."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(speed_level=vars(config)["OPT"])
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_unrolling, tuning.loop_interleaving = self.unroll, False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes millions of lasting objects, which Python would keep searching for cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (ShortLowering if step.name() == "native_lowering" else step, description)
            for step, description in pipeline.passes
            if step.name() not in _NEEDLESS
        ]
        pipeline.finalize()
        return [pipeline]


class _ProgramCompiler(_Compiler):
    def __init__(self, unroll: bool, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._unroll = unroll

    def compile_extra(self, function: Any) -> Any:
        program = _Program(self.state.targetctx.codegen(), function.__qualname__)
        program.enable_object_caching()
        program.unroll, self.state.library = self._unroll, program
        with _collector_paused():
            return super().compile_extra(function)
