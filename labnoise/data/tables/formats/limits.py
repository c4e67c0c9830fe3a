"""How large an input may be. Each limit is far above real use, and checked before the work."""

from labnoise.errors import InputError

MAX_BYTES = 2 * 2**30
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_NESTING = 50
# A compressed file may always unpack to the first size, and beyond it by the given factor.
ALWAYS_UNPACKED, MAX_EXPANSION = 128 * 2**20, 200


def most_unpacked(packed: int) -> int:
    return min(MAX_BYTES, max(ALWAYS_UNPACKED, MAX_EXPANSION * packed))


def check_bytes(size: int, most: int | None = None) -> None:
    most = most or MAX_BYTES
    if size > most:
        raise InputError(
            f"The file holds more than {most / 2**20:,.0f} MB, which is the limit for it."
            " Drop the columns that are not needed, or save it as Parquet."
        )


def check_shape(n_rows: int, n_columns: int, most_cells: int = MAX_CELLS) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}."
            " Drop the columns that are not needed, or give one answer to a row."
        )
    if n_rows * n_columns > most_cells:
        raise InputError(
            f"The table spans {n_rows:,} rows and {n_columns:,} columns, and the limit is"
            f" {most_cells:,} cells. Drop the rows or columns that are not needed."
        )


def too_deep() -> InputError:
    return InputError(f"Values are nested more than {MAX_NESTING} levels deep. Flatten them.")
