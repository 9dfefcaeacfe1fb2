"""python -m benchmarks [SECTION]...: measure, and rewrite those tables of the manual."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

import podium
from benchmarks import ablations, commands, honesty, saved, scores, sizes, top_k, tuning
from benchmarks.kit import Kit
from benchmarks.pages import publish

SCRATCH = Path(tempfile.gettempdir(), "podium-bench")
SECTIONS = {
    "peers": scores.beside_peers,
    "ratings": scores.other_competitions,
    "cil": scores.cil_folds,
    "best": scores.best_preset,
    "top-k": top_k.beside_peers,
    "top-k-sizes": top_k.sizes,
    "top-k-intervals": top_k.intervals,
    "saved": saved.saved_model,
    "sizes": sizes.sizes,
    "commands": commands.on_small_sets,
    "commands-large": commands.on_large_sets,
    "methods": scores.methods,
    "surprise": scores.beside_surprise,
    "ranks": ablations.ranks,
    "groups": ablations.feature_groups,
    "rating-stack": ablations.rating_stack,
    "visits-stack": ablations.visits_stack,
    "intervals": honesty.intervals,
    "traps": honesty.traps,
    "tuning": tuning.tuning,
}


def main(
    sections: Annotated[list[str] | None, typer.Argument(help=", ".join(SECTIONS))] = None,
    kit: Annotated[Path, typer.Option(help="Holds lay_out.py, grade.py and peers.py.")] = Path(
        "../shared/bench"
    ),
    scratch: Annotated[Path, typer.Option(help="For the data, outside the project.")] = SCRATCH,
) -> None:
    if not (kit / "lay_out.py").exists():
        raise typer.BadParameter(f"{kit} does not hold the benchmark kit", param_hint="--kit")
    if unknown := set(sections or ()) - SECTIONS.keys():
        raise typer.BadParameter(f"there is no section {min(unknown)!r}")
    # Have numba compile and cache its loops before any clock starts.
    stars = podium.write_sample(scratch / "sample")[1]
    warming = "bayes,history,als,item-pearson"
    podium.submit(stars, workdir=scratch / "warm", predictors=warming, preset="fast", cache=False)
    (high_rank := scratch / "warm.toml").write_text("[bayes]\nrank = 16\n")
    podium.submit(stars, workdir=scratch / "warm", settings=high_rank, preset="fast", cache=False)
    podium.submit(stars.with_name("top-k"), workdir=scratch / "warm", cache=False)
    for name in sections or SECTIONS:
        publish(name, SECTIONS[name](Kit(kit.resolve(), scratch.resolve())))


if __name__ == "__main__":
    typer.run(main)
