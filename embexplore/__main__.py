"""Where the ``embexplore`` command starts."""

import gc


def main() -> None:
    # Hunting for cycles, during the imports and again at exit, would take a tenth of a lookup's time.
    gc.set_threshold(100_000)
    try:
        from embexplore import cli

        cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
