"""`logitbench compile`."""

from time import perf_counter

import click


@click.command("compile", short_help="Compile the estimators' kernels ahead of the first fit.")
def command() -> None:
    """Compile the kernels of LogitClassifier, LogitClassifierCV and logit_path, and cache them.

    Run it once after installing, such as in the build step of a container image, and later fits do not wait
    for numba. The cache is kept beside the package, or in $NUMBA_CACHE_DIR if that is set. It is valid for
    only one model of CPU.
    """
    from logitbench.estimator.warm_up import kinds, warm_up

    began, all_kinds = perf_counter(), kinds()
    for number, kind in enumerate(all_kinds, start=1):
        click.echo(f"[{number}/{len(all_kinds)}] {kind}")
        warm_up(kind)
    click.echo(f"Done in {perf_counter() - began:.0f} s.")
