"""The file of translated routines is up to date, and reading it loses nothing."""

from pathlib import Path

from scripts import precompile_library as script
from spirula.targets import precompiled
from spirula.targets.library import translate_routine


def test_the_file_comes_from_these_sources():
    first_line = Path(precompiled.PATH).read_text().partition("\n")[0]
    assert first_line == script.header(), "run python -m scripts.precompile_library"


def test_each_routine_is_written_back_as_it_was_read():
    text = Path(precompiled.PATH).read_text()
    for variant in script.variants():
        function = precompiled.read(precompiled.key(*variant))
        assert f"|{script.write_function(function)}\n" in text


def test_a_translated_routine_survives_the_format():
    routine, types, *target = next(v for v in script.variants() if v[0][0] == "power.pow")
    text = script.write_function(translate_routine(routine, types, *target))
    assert script.write_function(precompiled.parse("pow", text)) == text
