"""A module for each subject. To add one, give it a TABLES list and name that below."""

from . import reader, replay, validator

TABLES = [
    *reader.TABLES,
    *validator.TABLES,
    *replay.TABLES,
]
