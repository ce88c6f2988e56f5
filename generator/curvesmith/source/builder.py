"""A bundle while it is being put together."""

from collections import defaultdict
from collections.abc import Callable

import jinja2
from jinja2.bccache import Bucket

from curvesmith.kernels.library import Library
from curvesmith.options import Options
from curvesmith.resources import TEMPLATES
from curvesmith.source.api import PublicApi
from curvespec.spec import Spec


class _Bytecode(jinja2.BytecodeCache):
    """Compiles each template once a process. Jinja checks that the source is still the same."""

    def __init__(self) -> None:
        self._kept: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._kept:
            bucket.bytecode_from_string(self._kept[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._kept[bucket.key] = bucket.bytecode_to_string()


_BYTECODE = _Bytecode()


class BundleBuilder:
    """The C text that the field, curve and protocol layers add to. File names here lack the prefix: "_field.c"."""

    def __init__(self, spec: Spec, options: Options, progress: Callable[[str], None] = lambda _: None) -> None:
        self.spec, self.options = spec, options
        self.kernels = Library(options, progress)
        self.api = PublicApi(spec, options)
        self.sources: dict[str, list[str]] = defaultdict(list)
        self.declarations: dict[str, list[str]] = defaultdict(list)
        self.strategies: dict[str, str] = {}
        self.foreign_stack: dict[str, int] = {}  # for a callee that is neither C nor a kernel, its buffers' bytes
        self.foreign_types: dict[str, int] = {}  # bytes to allow for each type that the user defines
        self.warnings: list[str] = []
        self._jinja = jinja2.Environment(
            loader=jinja2.FileSystemLoader([*options.target.folders, TEMPLATES]),
            bytecode_cache=_BYTECODE,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._jinja.globals.update(
            P=options.prefix,
            PU=options.prefix.upper(),
            spec=spec,
            options=options,
            api=self.api,
            kernel=self.kernels.need,
        )

    def render(self, template: str, **values: object) -> str:
        """A template's text.

        Every template may use `P` (the prefix), `PU` (the prefix in upper case), `spec`, `options`, `api`, and
        `kernel(operation, ...)`, which adds a kernel to the bundle and gives its symbol.
        """
        return self._jinja.get_template(template).render(values)

    def define(self, source: str, text: str) -> None:
        """Append C to the file `source`, such as "_ecdh.c". Its functions get prototypes in the internal header."""
        self.sources[source].append(text)

    def declare(self, header: str, text: str) -> None:
        """Append C to the body of ".h", "_point.h", "_field.h" or "_internal.h"."""
        self.declarations[header].append(text)
