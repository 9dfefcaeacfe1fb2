"""Running a notebook, and exporting its script."""

# The Jupyter libraries leave much of their interface without annotations.
# mypy: allow-untyped-calls

from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import PythonExporter
from nbformat import v4

from features.errors import InputError
from podium.handin.cells import Cell


def executed(name: str, cells: list[Cell], scratch: Path) -> dict[str, bytes]:
    """The notebook with its outputs, and its script, by file name. It runs in `scratch`."""
    makers = {"markdown": v4.new_markdown_cell, "code": v4.new_code_cell}
    notebook = v4.new_notebook(
        cells=[makers[kind](source, id=f"cell-{n}") for n, (kind, source) in enumerate(cells)],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    # With no folders to search, the kernel is this interpreter, whatever else is called python3.
    specs = KernelSpecManager(kernel_dirs=[])
    # Sockets in the scratch folder open no port.
    kernel = AsyncKernelManager(kernel_spec_manager=specs, transport="ipc", ip=str(scratch / name))
    client = NotebookClient(notebook, kernel, record_timing=False, coalesce_streams=True)
    try:
        client.execute(cwd=str(scratch), cleanup_kc=True)
    except CellExecutionError as error:
        raise InputError(f"{name}.ipynb did not run: {error.ename}: {error.evalue}") from error
    script, _ = PythonExporter(exclude_input_prompt=True).from_notebook_node(notebook)
    return {
        f"{name}.ipynb": f"{nbformat.writes(notebook)}\n".encode(),
        f"{name}.py": script.encode(),
    }
