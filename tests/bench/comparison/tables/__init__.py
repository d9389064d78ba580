"""A module for each subject. To add one, give it a TABLES list and name that below."""

from . import convert, reader, replay, validator

TABLES = [
    *reader.TABLES,
    *validator.TABLES,
    *convert.TABLES,
    *replay.TABLES,
]
