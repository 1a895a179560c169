import os
import stat
import threading

import pytest

from ink_env import InkError
from ink_env.limits import MAX_FILE_BYTES, MAX_NESTING
from ink_env.storage import files
from ink_env.storage.files import atomic_writer, parse_toml, read_text, write_atomic
from tests import processes

posix = pytest.mark.skipif(os.name != "posix", reason="Windows has no modes or FIFOs, and links need rights")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_do_not_matter(tmp_path, encoding, bom, newline):
    (tmp_path / "f").write_bytes(f"{bom}# año{newline}a = 1{newline}".encode(encoding))
    assert read_text(tmp_path / "f") == "# año\na = 1\n"


@pytest.mark.parametrize(
    ("data", "why"),
    [
        ("a = 1\n# año".encode("cp1252"), "line 2: this is not UTF-8"),
        (b"a = 1\nb = \n", "line 2"),
        ("a = “x”".encode(), "straight quotes"),
        ("a =\u00a01".encode(), "no-break space"),
        (b'a = [\n"x"\n"y"]', "line 3.*comma"),
        (b"a = 1\na = 2\n", "given twice"),
        (b"a = " + b"9" * 5000, "too many digits"),
        (b"#" * (MAX_FILE_BYTES + 1), "too large"),
        (b"\na = " + b"[" * 100_000, "line 2: nesting"),
        (b"a = " + b"{b = " * 1000, "nesting"),
        (b"a." * 100_000 + b"a = 1", "nesting"),
        (b"[" + b'"a".' * 50_000 + b"a]", "nesting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_toml_file_is_refused_with_its_name_and_the_cause(tmp_path, data, why):
    (tmp_path / "f.toml").write_bytes(data)
    with pytest.raises(InkError, match=rf"f\.toml.*{why}"):
        parse_toml(read_text(tmp_path / "f.toml"), str(tmp_path / "f.toml"))


def test_brackets_and_dots_in_strings_comments_and_numbers_are_not_nesting(tmp_path):
    noise = "[{." * MAX_NESTING * 2
    text = f'a = \'{noise}\' # {noise}\nb = """\n\\"{noise}"""\nc = [{"0.5, " * 99}]'
    (tmp_path / "f").write_text(text)
    assert parse_toml(read_text(tmp_path / "f"), str(tmp_path / "f")) == {
        "a": noise,
        "b": '"' + noise,
        "c": [0.5] * 99,
    }


@pytest.mark.parametrize("name", ["absent", ".", "a\0b", "x" * 5000])
def test_an_unreadable_path_is_bad_input(tmp_path, name):
    with pytest.raises(InkError, match=r"cannot read it|not a file name"):
        read_text(tmp_path / name)


def test_a_file_descriptor_is_not_a_path():
    with pytest.raises(InkError, match="not a file name"):
        read_text(12345)


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(28, "No space left on device"), InkError), (KeyError(), KeyError)]
)
def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, failure, raised):
    write_atomic(tmp_path / "f", "old")
    with pytest.raises(raised), atomic_writer(tmp_path / "f") as stream:
        stream.write(b"new")
        raise failure
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"f": "old"}


def test_writing_into_a_missing_folder_names_the_cause(tmp_path):
    with pytest.raises(InkError, match="folder does not exist"):
        write_atomic(tmp_path / "absent" / "f", b"")


@posix
def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path):
    (tmp_path / "f").touch(0o600)
    (tmp_path / "link").symlink_to("f")
    write_atomic(tmp_path / "link", "new")
    assert (tmp_path / "f").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "f").stat().st_mode) == 0o600


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=write_atomic, args=(tmp_path / "pipe", "through"), daemon=True).start()
    assert read_text(tmp_path / "pipe") == "through"
    assert (tmp_path / "pipe").is_fifo()


@posix
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
def test_a_new_file_follows_the_umask(tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        write_atomic(tmp_path / "f", "new")
    finally:
        os.umask(before)
    assert stat.S_IMODE((tmp_path / "f").stat().st_mode) == mode


def test_a_killed_write_loses_nothing_and_a_later_one_removes_its_draft(tmp_path):
    write_atomic(tmp_path / "f", "old")
    writer = "from ink_env.storage.files import *\nwith atomic_writer('f') as f: f.write(b'new'); os._exit(9)"
    assert processes.python(writer, cwd=tmp_path).returncode == 9
    assert (tmp_path / "f").read_text() == "old"
    (tmp_path / ".f.mine.tmp").mkdir()
    write_atomic(tmp_path / "f", "new")
    assert len(os.listdir(tmp_path)) == 3  # the draft could still be a living process's
    for path in tmp_path.rglob("*"):
        os.utime(path, (0, 0))
    write_atomic(tmp_path / "f", "new")
    assert sorted(os.listdir(tmp_path)) == [".f.mine.tmp", "f"]


def test_a_draft_is_an_ordinary_file_beside_its_target_and_so_gets_the_folders_access_list(tmp_path):
    with atomic_writer(tmp_path / "f"):
        [draft] = tmp_path.rglob("*")
        assert draft.is_file()


@posix
def test_the_draft_of_a_private_file_is_private(tmp_path):
    (tmp_path / "f").touch(0o600)
    with atomic_writer(tmp_path / "f") as stream:
        assert stat.S_IMODE(os.stat(stream.name).st_mode) == 0o600


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """An open file, which cannot be replaced until it is closed. Only Windows needs no help with that."""
    write_atomic(tmp_path / "f", "old")
    replace = os.replace

    def replace_unless_open(source, target):
        if not stream.closed:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(os, "replace", replace_unless_open)
    with open(tmp_path / "f", "rb") as stream:
        yield stream


def test_a_write_waits_for_a_reader(tmp_path, reader):
    threading.Timer(0.2, reader.close).start()
    write_atomic(tmp_path / "f", "new")
    assert (tmp_path / "f").read_text() == "new"


def test_a_reader_that_stays_is_named_as_the_cause_and_nothing_is_lost(tmp_path, reader, monkeypatch, capsys):
    monkeypatch.setattr(files, "_SECONDS_UNANNOUNCED", 0.05)
    monkeypatch.setattr(files, "SECONDS_FOR_A_READER", 0.1)
    with pytest.raises(InkError, match="f: cannot write it: another program has it open"):
        write_atomic(tmp_path / "f", "new")
    assert "waiting for another program to close" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"f": "old"}
