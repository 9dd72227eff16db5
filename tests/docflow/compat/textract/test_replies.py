import io
import json
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import AnalysedPage
from analysis.writers.blocks import write_blocks
from docflow.compat.textract import replies
from docflow.compat.textract.replies import BLOCKS, read_part
from ocr import Box, Line, Page, Word

AWKWARD = ['{"BlockType":', ',{"BlockType":"WORD"}', "\n]", "\\", '"', "],", "Größe", "bolt"]


def stored(folder, texts_of_pages):
    box = Box(10, 10, 60, 20)
    pages = [
        AnalysedPage(Page(number, 595, 842, [Line([Word(text, box, 10)]) for text in texts]))
        for number, texts in enumerate(texts_of_pages, 1)
    ]
    write_blocks(pages, folder, features=())
    return (folder / "blocks.json").read_bytes()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    texts=st.lists(st.lists(st.sampled_from(AWKWARD), max_size=4), min_size=1, max_size=4),
    count=st.integers(1, 12),
    chunk=st.integers(1, 3000),
)
def test_parts_hold_every_block_once_whatever_the_text_says(tmp_path_factory, texts, count, chunk):
    data = stored(tmp_path_factory.mktemp("blocks"), texts)
    found, offset = [], 0
    with mock.patch.object(replies, "CHUNK_BYTES", chunk):
        while offset is not None:
            blocks, offset = read_part(io.BytesIO(data), BLOCKS.item_start, offset, count)
            found.append(json.loads(blocks))

    whole = json.loads(data)["Blocks"]
    assert found == [whole[start : start + count] for start in range(0, len(whole), count)]


def test_a_part_of_a_long_result_is_served_without_reading_the_rest(tmp_path):
    data = stored(tmp_path, [["bolt"] * 100] * 60)
    file, middle = io.BytesIO(data), len(data) // 2

    blocks, next_offset = read_part(file, BLOCKS.item_start, middle, 1000)

    assert len(json.loads(blocks)) == 1000
    assert middle < next_offset <= file.tell() < middle + len(data) // 6
